#include "initlint/probe.h"

#include <signal.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "base/clock.h"
#include "sys/process.h"

#define POLL_MICROSECONDS 2000

struct orphan_report {
    pid_t pid;
    pid_t parent;
    int fork_errno;
};

static void wait_for_hangup(int channel)
{
    char byte;

    while (TEMP_FAILURE_RETRY(read(channel, &byte, 1)) > 0)
        continue;
}

/* The orphan lives until the probe hangs up, so that the probe cannot open a reused pid. */
static void be_orphan(int channel, unsigned seconds)
{
    int64_t deadline = clock_ms() + seconds * 1000LL;

    while (getppid() != 1 && clock_ms() < deadline)
        usleep(POLL_MICROSECONDS);

    struct orphan_report report = {.pid = getpid(), .parent = getppid()};

    send(channel, &report, sizeof(report), MSG_NOSIGNAL);
    wait_for_hangup(channel);
}

static _Noreturn void abandon_a_child(int channel, unsigned seconds)
{
    pid_t child = fork();
    struct orphan_report failure = {.fork_errno = errno};

    if (child < 0)
        send(channel, &failure, sizeof(failure), MSG_NOSIGNAL);
    if (child == 0)
        be_orphan(channel, seconds);
    _exit(0);
}

/* Returns a socket to the orphan. */
static int make_orphan(unsigned seconds, struct error *error)
{
    int ends[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) < 0)
        return error_errno(error, "cannot make a socket pair");

    AUTO_CLOSE int ours = ends[0];
    AUTO_CLOSE int theirs = ends[1];
    pid_t parent = fork();

    if (parent < 0)
        return error_errno(error, "cannot fork");
    if (parent == 0) {
        close(ours);
        abandon_a_child(theirs, seconds);
    }
    TEMP_FAILURE_RETRY(waitpid(parent, NULL, 0));
    return take_fd(&ours);
}

/* Signal 0 finds a zombie too. The pidfd, where seccomp allows one, sees through a reused pid. */
static bool is_gone(pid_t pid, int pidfd)
{
    if (pidfd >= 0 && syscall(SYS_pidfd_send_signal, pidfd, 0, NULL, 0) < 0 && errno == ESRCH)
        return true;
    return kill(pid, 0) < 0 && errno == ESRCH;
}

static enum probe_verdict watch_exit(int channel, const struct orphan_report *orphan,
                                     unsigned seconds)
{
    AUTO_CLOSE int pidfd = process_open(orphan->pid);

    shutdown(channel, SHUT_WR);
    wait_for_hangup(channel);
    if (orphan->parent != 1)
        return PROBE_NOT_ADOPTED;
    for (int64_t deadline = clock_ms() + seconds * 1000LL; !is_gone(orphan->pid, pidfd);) {
        if (clock_ms() >= deadline)
            return PROBE_ZOMBIE;
        usleep(POLL_MICROSECONDS);
    }
    return PROBE_REAPED;
}

int probe_run(unsigned seconds, struct probe_result *result, struct error *error)
{
    struct orphan_report orphan;

    /* An inherited SIG_IGN would have the kernel reap for a probe that is itself PID 1. */
    signal(SIGCHLD, SIG_DFL);

    AUTO_CLOSE int channel = make_orphan(seconds, error);

    if (channel < 0)
        return channel;
    if (TEMP_FAILURE_RETRY(recv(channel, &orphan, sizeof(orphan), MSG_WAITALL)) != sizeof(orphan))
        return error_set(error, ESRCH, "something killed the orphan before it was adopted");
    if (orphan.fork_errno)
        return error_set(error, orphan.fork_errno, "cannot fork: %s", strerror(orphan.fork_errno));
    *result =
        (struct probe_result){watch_exit(channel, &orphan, seconds), orphan.pid, orphan.parent};
    if (orphan.parent == getpid())
        TEMP_FAILURE_RETRY(waitpid(orphan.pid, NULL, 0));
    return 0;
}
