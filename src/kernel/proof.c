#include "kernel/proof.h"

#include <bpf/bpf.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/wait.h>

#include "kernel/hooks.h"
#include "kernel/pins.h"

#define SPARE_DIRECTORY PINS_ROOT "/proof"
/* Under preemption, the kernel may skip every copy of a program once. */
#define ATTEMPTS 3

/* To another process, as an accident would go. If it gets through, it is ignored. */
static int try_signal(int peer)
{
    (void)peer;
    return kill(getppid(), SIGURG);
}

static int try_open(int peer)
{
    (void)peer;
    return open("/dev/null", O_WRONLY | O_CLOEXEC);
}

static int try_mkdir(int peer)
{
    (void)peer;
    return mkdir(SPARE_DIRECTORY, 0700) < 0 ? -1 : rmdir(SPARE_DIRECTORY);
}

static int try_connect(int peer)
{
    AUTO_CLOSE int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    AUTO_CLOSE int client = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    socklen_t length = sizeof(address);

    (void)peer;
    if (listener < 0 || client < 0 ||
        bind(listener, (struct sockaddr *)&address, sizeof(address.sun_family)) < 0 ||
        listen(listener, 1) < 0 || getsockname(listener, (struct sockaddr *)&address, &length) < 0)
        return -1;
    return connect(client, (struct sockaddr *)&address, length);
}

/* It meets the hook that TCP does. Unguarded, it resets a socket that was never connected. */
static int try_datagram_connect(int peer)
{
    AUTO_CLOSE int client = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    struct sockaddr nowhere = {.sa_family = AF_UNSPEC};

    (void)peer;
    return client < 0 ? -1 : connect(client, &nowhere, sizeof(nowhere));
}

static int try_send(int peer)
{
    return (int)send(peer, "", 1, MSG_NOSIGNAL);
}

static int try_fork(int peer)
{
    pid_t child = fork();

    (void)peer;
    if (child == 0)
        _exit(0);
    return child < 0 ? -1 : waitpid(child, NULL, 0);
}

/* If it goes through, the exit status is that of `version`, which is not PROVEN. */
static int try_exec(int peer)
{
    (void)peer;
    close(STDOUT_FILENO);
    close(STDERR_FILENO);
    return execve("/proc/self/exe", (char *[]){"liveguard-bpf", "version", NULL}, (char *[]){NULL});
}

static const struct trial {
    const char *what;
    int (*call)(int peer);
    __u32 only_for; /* as in the table of hooks */
} trials[] = {
    {"signal", try_signal, 0},
    {"open", try_open, 0},
    {"mkdir", try_mkdir, 0},
    {"connect", try_connect, 0},
    {"datagram connect", try_datagram_connect, HOOKS_OF_NETWORK},
    {"send", try_send, 0},
    {"fork", try_fork, 0},
    {"exec", try_exec, 0},
};

/* The test process exits with FIRST_TRIAL plus the index of the first call that went through. */
enum {
    UNMARKED = 63,
    FIRST_TRIAL,
    PROVEN = FIRST_TRIAL + ARRAY_SIZE(trials),
};

static bool is_proven(const struct trial *trial, __u32 rules, int peer)
{
    if (trial->only_for && !(trial->only_for & rules))
        return true;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++)
        if (trial->call(peer) < 0 && errno == LG_PROOF_ERRNO)
            return true;
    return false;
}

/* Reading from that iterator is what makes a process the one that every hook refuses. */
static _Noreturn void run_trials(int link, __u32 rules, int peer)
{
    int reader = bpf_iter_create(link);
    bool is_marked = false;
    size_t index = 0;

    if (read(reader, &is_marked, sizeof(is_marked)) < 0 || !is_marked)
        _exit(UNMARKED);
    while (index < ARRAY_SIZE(trials) && is_proven(&trials[index], rules, peer))
        index++;
    _exit(FIRST_TRIAL + (int)index);
}

int proof_run(const struct enforcer *enforcer, struct error *error)
{
    AUTO_CLOSE int link = pins_open(enforcer->build, "links", "lg_prove_0");
    int pair[2], status = 0;

    /* An ignored SIGCHLD, which we can inherit, would discard the answer. */
    signal(SIGCHLD, SIG_DFL);
    if (link < 0 || socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_errno(error, "cannot start a test process");

    AUTO_CLOSE int ours __attribute__((unused)) = pair[0];
    AUTO_CLOSE int theirs = pair[1];
    pid_t child = fork();

    if (child < 0)
        return error_errno(error, "cannot start a test process");
    if (child == 0)
        run_trials(link, enforcer->shared->hooked_rules, theirs);
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    status = WIFEXITED(status) ? WEXITSTATUS(status) : 0;
    if (status == PROVEN)
        return 0;
    if (status == UNMARKED)
        return error_set(error, ENOSPC, "the table of tasks has no room for a test process.");
    return error_set(
        error, PROOF_FAILED, "the programs are attached, but a test %s was not refused.",
        status >= FIRST_TRIAL && status < PROVEN ? trials[status - FIRST_TRIAL].what : "call");
}
