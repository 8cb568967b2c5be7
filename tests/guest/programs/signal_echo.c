/* Prints its PID, and then the number of each signal that it gets. The last one, 64, ends it. */
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(void)
{
    sigset_t all;

    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    for (int signal; (signal = sigwaitinfo(&all, NULL)) != SIGRTMAX;)
        if (signal > 0)
            dprintf(STDOUT_FILENO, "%d\n", signal);
    return 0;
}
