/*
 * kill_at STEP COMMAND...
 *
 * Kills the command and its children as one of them enters the STEP-th system call of those who
 * have called flock(); the others change nothing. If it ends sooner, prints how many steps it took.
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
#define OPTIONS (PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL | PTRACE_O_TRACEFORK)

int main(int argc, char **argv)
{
    if (!getenv("IN_GUEST") || argc < 3)
        errx(2, "this runs only in a throwaway guest, with a step and a command");

    long last = strtol(argv[1], NULL, 10), steps = 0;
    pid_t child = fork(), locker = 0;
    int status;

    if (child == 0) {
        ptrace(PTRACE_TRACEME, 0, NULL, NULL);
        dup2(STDERR_FILENO, STDOUT_FILENO);
        execv(argv[2], argv + 2);
        err(2, "%s", argv[2]);
    }
    waitpid(child, &status, 0);
    ptrace(PTRACE_SETOPTIONS, child, NULL, OPTIONS);
    ptrace(PTRACE_SYSCALL, child, NULL, NULL);
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        struct __ptrace_syscall_info call = {0};
        long signal = WSTOPSIG(status);

        if (!WIFSTOPPED(status))
            continue;
        ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof(call), &call);
        if (call.op == PTRACE_SYSCALL_INFO_ENTRY && call.entry.nr == SYS_flock)
            locker = pid;
        /* Our end takes the rest with it. */
        if (call.op == PTRACE_SYSCALL_INFO_ENTRY && pid == locker && ++steps == last) {
            kill(locker, SIGKILL);
            waitpid(locker, NULL, __WALL);
            return 0;
        }
        ptrace(PTRACE_SYSCALL, pid, NULL,
               signal == SYSCALL_STOP || signal == SIGTRAP || signal == SIGSTOP ? 0 : signal);
    }
    printf("%ld\n", steps);
    return 0;
}
