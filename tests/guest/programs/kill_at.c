/*
 * kill_at STEP COMMAND...
 *
 * Kills the command as it enters its STEP-th system call, counting from its first flock(), before
 * which it changes nothing. If it ends sooner, prints how many steps it took.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define SYSCALL_STOP (SIGTRAP | 0x80)

int main(int argc, char **argv)
{
    if (!getenv("IN_GUEST") || argc < 3)
        errx(2, "this runs only in a throwaway guest, with a step and a command");

    long last = strtol(argv[1], NULL, 10), steps = 0, pending = 0;
    pid_t child = fork();
    int status;

    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execv(argv[2], argv + 2);
        err(2, "%s", argv[2]);
    }
    waitpid(child, &status, 0);
    ptrace(PTRACE_SETOPTIONS, child, NULL, PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL);
    while (ptrace(PTRACE_SYSCALL, child, NULL, pending) == 0 && waitpid(child, &status, 0) > 0 &&
           WIFSTOPPED(status)) {
        struct __ptrace_syscall_info call = {0};

        pending = WSTOPSIG(status) == SYSCALL_STOP ? 0 : WSTOPSIG(status);
        ptrace(PTRACE_GET_SYSCALL_INFO, child, sizeof(call), &call);
        if (call.op != PTRACE_SYSCALL_INFO_ENTRY || (!steps && call.entry.nr != SYS_flock))
            continue;
        if (++steps == last) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            return 0;
        }
    }
    printf("%ld\n", steps);
    return 0;
}
