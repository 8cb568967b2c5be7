/* init_parent MODE COMMAND...: runs a command under a parent that treats orphans in one way. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static void must(long result, const char *what)
{
    if (result >= 0)
        return;
    perror(what);
    exit(99);
}

/* As the seccomp profile of an older container engine does. */
static void refuse_pidfd_open(void)
{
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_pidfd_open, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof(filter) / sizeof(filter[0]), filter};

    must(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program), "seccomp");
}

static int supervise(char **command, bool reaps, unsigned pause_microseconds)
{
    pid_t child = fork(), ended;
    int status;

    must(child, "fork");
    if (child == 0)
        must(execvp(command[0], command), command[0]);
    do {
        usleep(pause_microseconds);
        ended = waitpid(reaps ? -1 : child, &status, 0);
        must(ended, "waitpid");
    } while (ended != child);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 99;
}

int main(int argc, char **argv)
{
    const char *mode = argc > 2 ? argv[1] : "";

    if (strcmp(mode, "never-reap") == 0)
        return supervise(argv + 2, false, 0);
    if (strcmp(mode, "reap-late") == 0)
        return supervise(argv + 2, true, 700000);
    if (strcmp(mode, "subreaper") == 0) {
        must(prctl(PR_SET_CHILD_SUBREAPER, 1), "prctl");
        return supervise(argv + 2, true, 0);
    }
    if (strcmp(mode, "ignore-sigchld") == 0)
        signal(SIGCHLD, SIG_IGN);
    else if (strcmp(mode, "no-pidfd") == 0)
        refuse_pidfd_open();
    else
        return 99;
    must(execvp(argv[2], argv + 2), argv[2]);
    return 99;
}
