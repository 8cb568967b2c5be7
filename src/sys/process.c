#include "sys/process.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"

#define READ_LIMIT 16383
/* Under preemption, the fmod_ret back end can miss a call. */
#define ATTEMPTS 3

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

bool process_keeps_pid(int pidfd)
{
    return syscall(SYS_pidfd_send_signal, pidfd, 0, NULL, 0) == 0 || errno == EPERM;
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

void process_detach(const char *name)
{
    static const int ignored[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXFSZ};
    sigset_t none;

    setsid();
    prctl(PR_SET_NAME, name);
    for (size_t i = 0; i < ARRAY_SIZE(ignored); i++)
        signal(ignored[i], SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    if (chdir("/") < 0)
        errno = 0;
}

int process_ask_hooks(int magic, const void *request)
{
    siginfo_t info = {.si_errno = magic, .si_code = SI_QUEUE, .si_ptr = (void *)request};

    for (int i = 0; i < ATTEMPTS; i++)
        if (syscall(SYS_rt_sigqueueinfo, getpid(), 0, &info) < 0)
            return errno;
    return 0;
}
