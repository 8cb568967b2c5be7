/* clone_into CGROUP PROGRAM [ARG]...: runs a program in a child that is born in the cgroup. */
#include <err.h>
#include <fcntl.h>
#include <linux/sched.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(EXIT_FAILURE, "too few arguments");

    struct clone_args arguments = {
        .flags = CLONE_INTO_CGROUP,
        .exit_signal = SIGCHLD,
        .cgroup = open(argv[1], O_PATH | O_CLOEXEC),
    };
    long child = syscall(SYS_clone3, &arguments, sizeof(arguments));
    int status;

    if (child == 0)
        execvp(argv[2], argv + 2);
    if (child <= 0 || wait(&status) < 0)
        err(EXIT_FAILURE, "%s", argv[2]);
    return WEXITSTATUS(status);
}
