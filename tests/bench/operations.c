/*
 * Times calls in the current folder. In `guest -i`, a nanosecond is one instruction.
 *
 *   operations [LANDLOCK] NAME[=SIZE]...     prints "NAME COST" for each
 *   operations --crowd COUNT                 prints the PIDs of that many idle children, and waits
 *   operations                               exits at once: the small static program to spawn
 *
 * --landlock limits writing to the current folder, and --landlock-fence creating and deleting too.
 */
#include <err.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sched.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum {
    BATCHES = 9,
    ARGUMENT_BYTES = 1024,
    ARGUMENTS_MAX = 1024,
    CROWD_STACK = 4096,
    SCOPE_SIGNAL = 1 << 1,
};

struct fixture {
    long size;
    pid_t child;
    int fd;
    int peer;
    int listener;
    struct sockaddr_storage address;
    socklen_t address_length;
    char path[4096];
    char *argv[ARGUMENTS_MAX + 3];
};

static long checked(long result, const char *what)
{
    if (result < 0)
        err(EXIT_FAILURE, "%s", what);
    return result;
}

static int idle(void *unused)
{
    (void)unused;
    syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL);
    for (;;)
        syscall(SYS_pause);
    return 0;
}

static void prepare_child(struct fixture *fixture, long size)
{
    (void)size;
    fixture->child = (pid_t)checked(fork(), "fork");
    if (fixture->child == 0)
        idle(NULL);
}

/* The file lies `depth` directories below the root of its file system, counting the current one. */
static void prepare_file(struct fixture *fixture, long depth)
{
    size_t length = strlen(getcwd(fixture->path, sizeof(fixture->path)) ? fixture->path : "");

    for (long level = 1; level < depth; level++) {
        length +=
            snprintf(fixture->path + length, sizeof(fixture->path) - length, "/dir%ld", level);
        mkdir(fixture->path, 0755);
    }
    snprintf(fixture->path + length, sizeof(fixture->path) - length, "/output.txt");
    fixture->fd = (int)checked(open(fixture->path, O_RDWR | O_CREAT, 0644), "create");
}

static void prepare_new_file(struct fixture *fixture, long depth)
{
    prepare_file(fixture, depth);
    unlink(fixture->path);
}

static void prepare_spawn(struct fixture *fixture, long kibibytes)
{
    static char argument[ARGUMENT_BYTES];

    memset(argument, 'x', sizeof(argument) - 1);
    checked(readlink("/proc/self/exe", fixture->path, sizeof(fixture->path) - 1), "readlink");
    /* With arguments it poses as a program that rules name, so that all of them are read. */
    fixture->argv[0] = kibibytes ? "pkill" : fixture->path;
    for (long i = 1; i <= kibibytes && i <= ARGUMENTS_MAX; i++)
        fixture->argv[i] = argument;
}

/* The kernel picks the name or the port. */
static void listen_at(struct fixture *fixture, const void *wanted, socklen_t length)
{
    struct sockaddr *address = memcpy(&fixture->address, wanted, length);

    fixture->address_length = sizeof(fixture->address);
    fixture->listener = (int)checked(socket(address->sa_family, SOCK_STREAM, 0), "socket");
    checked(bind(fixture->listener, address, length), "bind");
    checked(listen(fixture->listener, 1), "listen");
    checked(getsockname(fixture->listener, address, &fixture->address_length), "getsockname");
}

static int connect_to(const struct fixture *fixture)
{
    int fd = (int)checked(socket(fixture->address.ss_family, SOCK_STREAM, 0), "socket");

    checked(connect(fd, (const struct sockaddr *)&fixture->address, fixture->address_length),
            "connect");
    return fd;
}

static void prepare_socket(struct fixture *fixture, long size)
{
    (void)size;
    listen_at(fixture, &(sa_family_t){AF_UNIX}, sizeof(sa_family_t));
    fixture->fd = connect_to(fixture);
    fixture->peer = (int)checked(accept(fixture->listener, NULL, NULL), "accept");
}

static void prepare_tcp(struct fixture *fixture, long size)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};

    (void)size;
    listen_at(fixture, &address, sizeof(address));
    fixture->fd = connect_to(fixture);
    fixture->peer = (int)checked(accept(fixture->listener, NULL, NULL), "accept");
    checked(setsockopt(fixture->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)),
            "setsockopt");
}

/* A reset leaves no socket in TIME_WAIT to slow the next one. */
static void do_connect(const struct fixture *fixture)
{
    int fd = connect_to(fixture);
    int peer = (int)checked(accept(fixture->listener, NULL, NULL), "accept");

    checked(setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger)),
            "setsockopt");
    close(fd);
    close(peer);
}

static void do_kill(const struct fixture *fixture)
{
    checked(kill(fixture->child, SIGURG), "kill");
}

static void do_open_read(const struct fixture *fixture)
{
    close((int)checked(open(fixture->path, O_RDONLY), "open"));
}

static void do_open_write(const struct fixture *fixture)
{
    close((int)checked(open(fixture->path, O_WRONLY), "open"));
}

static void do_create(const struct fixture *fixture)
{
    close((int)checked(open(fixture->path, O_WRONLY | O_CREAT, 0644), "create"));
    checked(unlink(fixture->path), "unlink");
}

/* It leaves the process at the bottom, for do_unnest(). */
static void do_nest(const struct fixture *fixture)
{
    for (long level = 0; level < fixture->size; level++) {
        checked(mkdir("d", 0755), "mkdir");
        checked(chdir("d"), "chdir");
    }
}

static void do_unnest(const struct fixture *fixture)
{
    for (long level = 0; level < fixture->size; level++) {
        checked(chdir(".."), "chdir");
        checked(rmdir("d"), "rmdir");
    }
}

static void do_write(const struct fixture *fixture)
{
    checked(pwrite(fixture->fd, "x", 1, 0), "write");
}

static void do_spawn(const struct fixture *fixture)
{
    pid_t child = (pid_t)checked(fork(), "fork");
    int status;

    if (child == 0) {
        execve(fixture->path, fixture->argv, (char *[]){NULL});
        _exit(EXIT_FAILURE);
    }
    if (waitpid(child, &status, 0) < 0 || status != 0)
        errx(EXIT_FAILURE, "the spawned program failed");
}

static void do_send(const struct fixture *fixture)
{
    char message[64] = "GET /index.html HTTP/1.1";

    checked(send(fixture->fd, message, sizeof(message), 0), "send");
    checked(recv(fixture->peer, message, sizeof(message), 0), "recv");
}

static void do_send_alone(const struct fixture *fixture)
{
    static const char message[64] = "GET /index.html HTTP/1.1";

    checked(send(fixture->fd, message, sizeof(message), 0), "send");
}

static void drain(const struct fixture *fixture)
{
    char bytes[4096];

    while (recv(fixture->peer, bytes, sizeof(bytes), MSG_DONTWAIT) > 0)
        continue;
}

static const struct operation {
    const char *name;
    void (*prepare)(struct fixture *fixture, long size);
    void (*run)(const struct fixture *fixture);
    int repeats; /* in a batch; 0 if it can be done only once */
} operations[] = {
    {"kill", prepare_child, do_kill, 100},
    {"open-read", prepare_file, do_open_read, 50},
    {"open-write", prepare_file, do_open_write, 50},
    {"create", prepare_new_file, do_create, 20},
    {"write", prepare_file, do_write, 100},
    {"spawn", prepare_spawn, do_spawn, 64},
    {"send", prepare_socket, do_send, 50},
    {"send-alone", prepare_socket, do_send_alone, 50},
    {"tcp-send", prepare_tcp, do_send, 50},
    {"connect", prepare_tcp, do_connect, 20},
    {"nest", NULL, do_nest, 0},
    {"unnest", NULL, do_unnest, 0},
};

static int64_t now(void)
{
    struct timespec time;

    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static int compare(const void *a, const void *b)
{
    return (*(const int64_t *)a > *(const int64_t *)b) -
           (*(const int64_t *)a < *(const int64_t *)b);
}

/* The median batch has neither the cold start nor a timer tick's share of other work. */
static int64_t measure(const struct operation *operation, long size)
{
    struct fixture fixture = {.size = size};
    int64_t costs[BATCHES];
    int repeats = operation->run == do_spawn && size ? 1 : operation->repeats;

    if (!repeats) {
        int64_t start = now();

        operation->run(&fixture);
        return now() - start;
    }
    operation->prepare(&fixture, size);
    for (int batch = 0; batch < BATCHES; batch++) {
        int64_t start = now();

        for (int i = 0; i < repeats; i++)
            operation->run(&fixture);
        costs[batch] = (now() - start) / repeats;
        if (operation->run == do_send_alone)
            drain(&fixture);
    }
    if (fixture.child > 0 && kill(fixture.child, SIGKILL) == 0)
        waitpid(fixture.child, NULL, 0);
    /* To the next job it would be uncommitted work. */
    if (operation->prepare == prepare_file)
        checked(unlink(fixture.path), "unlink");
    qsort(costs, BATCHES, sizeof(*costs), compare);
    return costs[BATCHES / 2];
}

static void enter_landlock(uint64_t rights)
{
    const uint64_t attributes[] = {rights, 0, SCOPE_SIGNAL};
    long ruleset = checked(syscall(SYS_landlock_create_ruleset, attributes, sizeof(attributes), 0),
                           "landlock");
    struct landlock_path_beneath_attr rule = {rights, open(".", O_PATH)};

    checked(syscall(SYS_landlock_add_rule, ruleset, LANDLOCK_RULE_PATH_BENEATH, &rule, 0), "rule");
    checked(syscall(SYS_landlock_restrict_self, ruleset, 0), "landlock");
}

/* They share one address space, so that ten thousand fit into a small guest. */
static int hold_crowd(long count)
{
    char *stack = calloc(count, CROWD_STACK);

    for (long i = 0; stack && i < count; i++) {
        stack += CROWD_STACK;
        printf("%ld\n",
               checked(clone(idle, stack, CLONE_VM | CLONE_FILES | CLONE_FS, NULL), "clone"));
    }
    fclose(stdout);
    return idle(NULL);
}

int main(int argc, char **argv)
{
    if (argc < 2 || argv[1][0] == 'x')
        return 0;
    if (!getenv("IN_GUEST"))
        errx(EXIT_FAILURE, "this runs only in a throwaway guest");
    if (argc == 3 && strcmp(argv[1], "--crowd") == 0)
        return hold_crowd(strtol(argv[2], NULL, 10));
    for (char **word = argv + 1; *word; word++) {
        size_t length = strcspn(*word, "=");
        long size = (*word)[length] ? strtol(*word + length + 1, NULL, 10) : 0;

        if (strcmp(*word, "--landlock") == 0)
            enter_landlock(LANDLOCK_ACCESS_FS_WRITE_FILE);
        if (strcmp(*word, "--landlock-fence") == 0)
            enter_landlock(LANDLOCK_ACCESS_FS_WRITE_FILE | LANDLOCK_ACCESS_FS_MAKE_REG |
                           LANDLOCK_ACCESS_FS_REMOVE_FILE);
        for (size_t i = 0; i < sizeof(operations) / sizeof(*operations); i++)
            if (strlen(operations[i].name) == length && !strncmp(*word, operations[i].name, length))
                printf("%s %lld\n", *word, (long long)measure(&operations[i], size));
    }
    return 0;
}
