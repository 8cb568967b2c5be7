/*
 * flood WORKERS SIGNALS TARGET [PROTECTED_FILE FORBIDDEN_PROGRAM [LIVE_PORT]]
 *
 * Each worker sends TARGET that many SIGUSR1. With more arguments it mixes in forbidden and allowed
 * signals, writes, execs and sends. Prints "TRIED THROUGH BROKEN": the forbidden calls, those of
 * them that succeeded, and the allowed calls that failed.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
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
    SIGNALS_PER_SEND = 256,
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

static struct sockaddr_in loopback(long port)
{
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}, {0}};
}

static bool can_send(struct sockaddr_in address)
{
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    bool sent =
        connect(fd, (void *)&address, sizeof(address)) == 0 && write(fd, "PING\r\n", 6) == 6;

    close(fd);
    return sent;
}

static bool can_send_to_own_server(void)
{
    struct sockaddr_in address = loopback(0);
    socklen_t size = sizeof(address);
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    bool sent = bind(fd, (void *)&address, size) == 0 && listen(fd, 1) == 0 &&
                getsockname(fd, (void *)&address, &size) == 0 && can_send(address);

    close(fd);
    return sent;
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
        if (mix[0] && mix[2] && i % SIGNALS_PER_SEND == 0) {
            forbidden(totals, can_send(loopback(strtol(mix[2], NULL, 10))));
            totals->broken += !can_send_to_own_server();
        }
    }
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return 0;
    if (!getenv("IN_GUEST") || (argc != 4 && argc != 6 && argc != 7))
        errx(2, "this runs only in a throwaway guest, with three, five or six arguments");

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
