/*
 * flood WORKERS SIGNALS TARGET [PROTECTED_FILE FORBIDDEN_PROGRAM]
 *
 * Each worker sends TARGET that many SIGUSR1. With the last two arguments it mixes in forbidden and
 * allowed signals, writes and execs. Prints "TRIED THROUGH BROKEN": the forbidden calls, those of
 * them that succeeded, and the allowed calls that failed.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    SIGNALS_PER_WRITE = 32,
    SIGNALS_PER_EXEC = 1024,
};

struct totals {
    atomic_long tried;
    atomic_long through;
    atomic_long broken;
};

static void forbidden(struct totals *totals, bool succeeded)
{
    totals->tried++;
    totals->through += succeeded;
}

static bool can_write(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT, 0644);

    return fd >= 0 && close(fd) == 0;
}

static bool can_run(const char *path)
{
    pid_t child = fork();
    int status = -1;

    if (child == 0) {
        execl(path, path, NULL);
        _exit(EXIT_FAILURE);
    }
    return waitpid(child, &status, 0) == child && status == 0;
}

static void work(struct totals *totals, long signals, pid_t target, char **mix)
{
    for (long i = 0; i < signals; i++) {
        forbidden(totals, kill(target, SIGUSR1) == 0);
        if (mix[0] && i % SIGNALS_PER_WRITE == 0) {
            forbidden(totals, can_write(mix[0]));
            totals->broken += !can_write("allowed") + (kill(getppid(), SIGURG) != 0);
        }
        if (mix[0] && i % SIGNALS_PER_EXEC == 0) {
            forbidden(totals, can_run(mix[1]));
            totals->broken += !can_run("/proc/self/exe");
        }
    }
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return 0;
    if (!getenv("IN_GUEST") || (argc != 4 && argc != 6))
        errx(2, "this runs only in a throwaway guest, with three or five arguments");

    struct totals *totals =
        mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t target = (pid_t)strtol(argv[3], NULL, 10);

    if (totals == MAP_FAILED || target <= 1)
        errx(2, "no memory, or no target");
    for (long workers = strtol(argv[1], NULL, 10); workers > 0; workers--)
        if (fork() == 0) {
            work(totals, strtol(argv[2], NULL, 10), target, argv + 4);
            _exit(0);
        }
    while (wait(NULL) > 0)
        continue;
    printf("%ld %ld %ld\n", totals->tried, totals->through, totals->broken);
    return 0;
}
