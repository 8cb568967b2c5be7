#include "sys/process.h"

#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"

#define READ_LIMIT 16383

int process_read(pid_t pid, const char *file, struct text *content)
{
    /* "self" holds even where /proc belongs to an outer PID namespace. */
    AUTO_FREE char *path =
        pid == getpid() ? xasprintf("/proc/self/%s", file) : xasprintf("/proc/%d/%s", pid, file);
    int r = file_read(path, READ_LIMIT, content);

    return r == -EFBIG ? 0 : r;
}

char *process_name(pid_t pid)
{
    AUTO_TEXT struct text name = {0};

    process_read(pid, "comm", &name);
    return xstrndup(text_string(&name), name.length ? name.length - 1 : 0);
}

bool process_is_named(pid_t pid, const char *name)
{
    AUTO_FREE char *actual = process_name(pid);

    return same_string(actual, name);
}

pid_t process_parent(pid_t pid)
{
    AUTO_TEXT struct text status = {0};

    process_read(pid, "status", &status);

    const char *line = strstr(text_string(&status), "\nPPid:");

    return line ? (pid_t)strtol(line + strlen("\nPPid:"), NULL, 10) : 0;
}

int process_shed_descriptors(int kept)
{
    enum {
        FIRST_FREE = STDERR_FILENO + 1
    };
    int moved = fcntl(kept, F_DUPFD_CLOEXEC, FIRST_FREE);
    int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    for (int fd = 0; null >= 0 && fd < FIRST_FREE; fd++)
        dup2(null, fd);
    if (moved > FIRST_FREE)
        close_range(FIRST_FREE, moved - 1, 0);
    close_range(moved + 1, ~0U, 0);
    return moved;
}
