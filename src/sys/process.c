#include "sys/process.h"

#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"

#define READ_LIMIT 16383

void process_read(pid_t pid, const char *file, struct text *content)
{
    /* "self" holds even where /proc belongs to an outer PID namespace. */
    AUTO_FREE char *path =
        pid == getpid() ? xasprintf("/proc/self/%s", file) : xasprintf("/proc/%d/%s", pid, file);
    int r = file_read(path, READ_LIMIT, content);

    if (r < 0 && r != -EFBIG)
        text_free(content);
}

char *process_name(pid_t pid)
{
    AUTO_TEXT struct text name = {0};

    process_read(pid, "comm", &name);
    return xstrndup(text_string(&name), name.length ? name.length - 1 : 0);
}

char *process_status(pid_t pid, const char *key)
{
    AUTO_FREE char *start = xasprintf("\n%s:\t", key);
    AUTO_TEXT struct text status = {0};

    process_read(pid, "status", &status);

    const char *line = strstr(text_string(&status), start);
    const char *value = line ? line + strlen(start) : "";

    return xstrndup(value, strcspn(value, "\n"));
}

pid_t process_parent(pid_t pid)
{
    AUTO_FREE char *parent = process_status(pid, "PPid");

    return (pid_t)strtol(parent, NULL, 10);
}

int process_open(pid_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

void process_signal(int pidfd, int signal)
{
    syscall(SYS_pidfd_send_signal, pidfd, signal, NULL, 0);
}

int process_shed_descriptors(int kept, bool keep_stderr)
{
    enum {
        FIRST_FREE = STDERR_FILENO + 1
    };
    int moved = fcntl(kept, F_DUPFD_CLOEXEC, FIRST_FREE);
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    for (int fd = 0; null >= 0 && fd < FIRST_FREE - keep_stderr; fd++)
        dup2(null, fd);
    if (moved > FIRST_FREE)
        close_range(FIRST_FREE, moved - 1, 0);
    close_range(moved + 1, ~0U, 0);
    return moved;
}
