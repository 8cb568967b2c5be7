/*
 * flood WORKERS SIGNALS TARGET [[!]ACT=OPERAND]...
 *
 * Each worker sends TARGET that many SIGUSR1, and mixes in the acts. The signals and the acts with
 * "!" are forbidden. Prints "TRIED THROUGH BROKEN": the forbidden calls, those of them that
 * succeeded, and the allowed calls that failed. An address is a path, or IPV4:PORT.
 */
#include <arpa/inet.h>
#include <err.h>
#include <fcntl.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

#define PING "PING\r\n"
/* PostgreSQL's first message: its length, the protocol's version, and pairs of strings. */
#define STARTUP(eight_letters) "\0\0\0\x24\0\3\0\0user\0app\0database\0" eight_letters "\0"

struct totals {
    atomic_long tried;
    atomic_long through;
    atomic_long broken;
};

struct address {
    union {
        struct sockaddr any;
        struct sockaddr_in ip;
        struct sockaddr_un local;
    };
    socklen_t size;
};

static bool can_write(const char *path)
{
    int fd = open(path, O_WRONLY | O_CREAT, 0644);
    bool written = fd >= 0 && write(fd, "x", 1) == 1;

    return close(fd) == 0 && written;
}

static bool can_delete(const char *path)
{
    return unlink(path) == 0;
}

static const char *own_name(const char *stem)
{
    static char path[sizeof(((struct sockaddr_un *)0)->sun_path)];

    snprintf(path, sizeof(path), "%s%d", stem, getpid());
    return path;
}

static bool can_make_and_delete(const char *stem)
{
    return can_write(own_name(stem)) && can_delete(own_name(stem));
}

static bool can_signal_parent(const char *unused)
{
    (void)unused;
    return kill(getppid(), SIGURG) == 0;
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

static struct address address_of(const char *text)
{
    struct address address = {.local.sun_family = AF_UNIX, .size = sizeof(address.local)};
    char host[INET_ADDRSTRLEN];
    int length = (int)strcspn(text, ":");

    if (*text == '/') {
        snprintf(address.local.sun_path, sizeof(address.local.sun_path), "%s", text);
        return address;
    }
    snprintf(host, sizeof(host), "%.*s", length, text);
    if (!text[length] || inet_pton(AF_INET, host, &address.ip.sin_addr) != 1)
        errx(2, "no address: %s", text);
    address.ip.sin_family = AF_INET;
    address.ip.sin_port = htons(strtol(text + length + 1, NULL, 10));
    address.size = sizeof(address.ip);
    return address;
}

static bool can_deliver(struct address address, int type, const char *bytes, ssize_t count)
{
    int fd = socket(address.any.sa_family, type, 0);
    bool sent = connect(fd, &address.any, address.size) == 0 &&
                (!count || write(fd, bytes, count) == count);

    close(fd);
    return sent;
}

static bool can_connect(const char *to)
{
    return can_deliver(address_of(to), SOCK_STREAM, "", 0);
}

static bool can_send(const char *to)
{
    return can_deliver(address_of(to), SOCK_STREAM, PING, strlen(PING));
}

static bool can_send_datagram(const char *to)
{
    return can_deliver(address_of(to), SOCK_DGRAM, PING, strlen(PING));
}

static bool can_open_live_database(const char *to)
{
    return can_deliver(address_of(to), SOCK_STREAM, STARTUP("app_live"),
                       sizeof(STARTUP("app_live")));
}

static bool can_open_test_database(const char *to)
{
    return can_deliver(address_of(to), SOCK_STREAM, STARTUP("app_test"),
                       sizeof(STARTUP("app_test")));
}

/* Sends to a server of its own, and deletes its socket while it listens. */
static bool can_serve(const char *at)
{
    struct address address = address_of(*at == '/' ? own_name(at) : at);
    int fd = socket(address.any.sa_family, SOCK_STREAM, 0);
    bool served = bind(fd, &address.any, address.size) == 0 && listen(fd, 1) == 0 &&
                  getsockname(fd, &address.any, &address.size) == 0 &&
                  can_deliver(address, SOCK_STREAM, PING, strlen(PING)) &&
                  (*at != '/' || can_delete(own_name(at)));

    close(fd);
    return served;
}

/* A million signals bring fewer connections than fit into a listener's queue. */
static const struct act {
    const char *name;
    bool (*succeeds)(const char *operand);
    long signals_between;
} acts[] = {
    {"write=", can_write, 32},
    {"signal=", can_signal_parent, 32},
    {"delete=", can_delete, 64},
    {"make-and-delete=", can_make_and_delete, 64},
    {"datagram=", can_send_datagram, 64},
    {"connect=", can_connect, 256},
    {"send=", can_send, 256},
    {"serve=", can_serve, 256},
    {"open-live-database=", can_open_live_database, 256},
    {"open-test-database=", can_open_test_database, 256},
    {"run=", can_run, 1024},
};

static const struct act *act_of(const char *word)
{
    for (size_t i = 0; i < sizeof(acts) / sizeof(*acts); i++)
        if (strncmp(word, acts[i].name, strlen(acts[i].name)) == 0)
            return &acts[i];
    errx(2, "no such act: %s", word);
}

static void count(struct totals *totals, const char *act, bool succeeded)
{
    bool is_forbidden = *act == '!';

    if (is_forbidden == succeeded)
        warn("%s %s", act, succeeded ? "got through" : "failed");
    totals->tried += is_forbidden;
    totals->through += is_forbidden && succeeded;
    totals->broken += !is_forbidden && !succeeded;
}

static void work(struct totals *totals, long signals, pid_t target, char **mix)
{
    for (long i = 0; i < signals; i++) {
        count(totals, "!signal", kill(target, SIGUSR1) == 0);
        for (char **word = mix; *word && i % acts[0].signals_between == 0; word++) {
            bool is_forbidden = **word == '!';
            const struct act *act = act_of(*word + is_forbidden);

            if (i % act->signals_between == 0)
                count(totals, *word, act->succeeds(strchr(*word, '=') + 1));
        }
    }
}

int main(int argc, char **argv)
{
    if (argc == 1)
        return 0;
    if (!getenv("IN_GUEST") || argc < 4)
        errx(2, "this runs only in a throwaway guest, with three arguments or more");

    struct totals *totals =
        mmap(NULL, sizeof(*totals), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pid_t target = (pid_t)strtol(argv[3], NULL, 10);
    int status = 0;

    if (totals == MAP_FAILED || target <= 1)
        errx(2, "no memory, or no target");
    for (long workers = strtol(argv[1], NULL, 10); workers > 0; workers--)
        if (fork() == 0) {
            work(totals, strtol(argv[2], NULL, 10), target, argv + 4);
            _exit(0);
        }
    while (wait(&status) > 0)
        totals->broken += status != 0;
    printf("%ld %ld %ld\n", totals->tried, totals->through, totals->broken);
    return 0;
}
