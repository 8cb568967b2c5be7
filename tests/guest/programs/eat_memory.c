/*
 * eat_memory WORKERS MEGABYTES: starts workers one by one, each of which fills that much memory and
 * holds it. Prints "full" and waits for the end of its input, or fails once a worker has died.
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static void give_up(int signal)
{
    (void)signal;
    _exit(1);
}

int main(int argc, char **argv)
{
    int filled[2];
    char byte;

    if (!getenv("IN_GUEST") || argc != 3 || pipe(filled) < 0)
        errx(2, "this runs only in a throwaway guest, with workers and megabytes");
    signal(SIGCHLD, give_up);
    for (long left = strtol(argv[1], NULL, 10); left > 0; left--) {
        if (fork() == 0) {
            prctl(PR_SET_PDEATHSIG, SIGKILL);
            if (mmap(NULL, strtol(argv[2], NULL, 10) << 20, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED &&
                write(filled[1], "", 1) == 1)
                pause();
            _exit(1);
        }
        if (read(filled[0], &byte, 1) != 1)
            return 1;
    }
    puts("full");
    fflush(stdout);
    while (getchar() != EOF)
        continue;
    return 0;
}
