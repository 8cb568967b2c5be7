#include "run/launcher.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/strlist.h"
#include "run/channel.h"
#include "run/greeting.h"
#include "run/helper.h"
#include "sys/user.h"

#define PASSED_TO_SUDO                                                                             \
    "PATH=* TERM=* LANG=* LC_* SUDO_ASKPASS=* DISPLAY=* WAYLAND_DISPLAY=* XAUTHORITY=* "           \
    "SSH_AUTH_SOCK=* XDG_RUNTIME_DIR=* HOME=*"

static int start_by_fork(struct error *error)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_errno(error, "cannot start the helper");

    AUTO_CLOSE int ours = pair[0];
    AUTO_CLOSE int theirs = pair[1];
    pid_t helper = fork();

    if (helper == 0)
        helper_main(theirs, NULL);
    return helper < 0 ? error_errno(error, "cannot start the helper") : take_fd(&ours);
}

/* Sudo asks on the terminal itself. It gets none of the job's input, output or variables. */
static int run_sudo(char **argv, bool quietly, struct error *error)
{
    AUTO_STRLIST struct strlist environment = {0};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    sigset_t none, keys, before;
    int status = 0;
    pid_t sudo;

    for (char **variable = environ; variable && *variable; variable++)
        if (word_matches(*variable, PASSED_TO_SUDO, 0))
            strlist_add(&environment, *variable);
    sigemptyset(&none);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    if (quietly)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    /* Ctrl-C at the password prompt ends us only after sudo has put the terminal back. */
    sigemptyset(&keys);
    sigaddset(&keys, SIGINT);
    sigaddset(&keys, SIGQUIT);
    sigprocmask(SIG_BLOCK, &keys, &before);

    int r = posix_spawnp(&sudo, argv[0], &actions, &attributes, argv, environment.items);

    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    if (r == 0)
        TEMP_FAILURE_RETRY(waitpid(sudo, &status, 0));
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (r != 0)
        return error_set(error, r, "sudo cannot be run (%s)", strerror(r));
    return status == 0 ? 0 : error_set(error, EPERM, "sudo did not start the helper");
}

/*
 * The job must not find a ticket that it would lack without us. So sudo may use one, but neither
 * renews it (-N, from sudo 1.9.12) nor makes one when it asks for the password (-k).
 * sudo-rs has no -N, and always renews a ticket that it uses.
 */
static int ask_sudo(char *sudo, char *program, char *address, bool may_ask, struct error *error)
{
    char *const modes[] = {"-nN", "-n", "-k"};
    size_t count = ARRAY_SIZE(modes) - !may_ask;
    int r = -EPERM;

    for (size_t i = 0; r == -EPERM && i < count; i++)
        r = run_sudo((char *[]){sudo, modes[i], program, HELPER_VERB, address, NULL}, i < count - 1,
                     error);
    return r;
}

static int start_by_sudo(bool may_ask, struct error *error)
{
    AUTO_FREE char *name = NULL;
    AUTO_CLOSE int listener = channel_listen(&name);
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);

    if (listener < 0 || !program)
        return error_errno(error, "cannot prepare for the helper");

    AUTO_FREE char *address = xasprintf("%s.%d", name, getpid());
    int r = ask_sudo("sudo", program, address, may_ask, error);

    /* Debian installs it under this name alone. */
    if (r == -ENOENT)
        r = ask_sudo("sudo-rs", program, address, may_ask, error);
    if (r == 0) {
        r = channel_accept_root(listener);
        error_set(error, EPERM, "sudo did not start the helper as root");
    }
    if (r < 0)
        error_set(
            error, r,
            "cannot enforce: not root, and %s.\n  Run it as root, or as a user who may run %s "
            "with sudo.",
            error->text, program);
    return r;
}

static int start_by_service(struct error *error)
{
    int channel = greeting_send(error);

    if (channel >= 0)
        channel_send(channel, MESSAGE_RUN, "", 0);
    return channel;
}

int launcher_start(bool *by_service, struct error *error)
{
    struct error refusal;

    if (geteuid() == 0)
        return start_by_fork(error);

    int r = start_by_service(&refusal);

    *by_service = r >= 0;
    if (r == -EPROTO)
        notice("warning: trying sudo. %s", refusal.text);
    if (r < 0 && (r = start_by_sudo(true, error)) < 0)
        error_set(error, r, "%s %s", error->text, refusal.text);
    return r;
}

int launcher_restart(bool by_service, struct error *error)
{
    return by_service ? start_by_service(error) : start_by_sudo(false, error);
}

/* Sudo must be gone before the job starts, or it would stand between the job and the terminal. */
int launcher_serve(const char *address, struct error *error)
{
    AUTO_FREE char *name = xstrndup(address, strcspn(address, "."));
    AUTO_CLOSE int channel = channel_connect(name);
    AUTO_USER struct user caller = {0};
    int r = user_caller(&caller, error);

    if (r < 0)
        return r;
    if (channel < 0)
        return error_set(error, channel, "no `liveguard-bpf run` waits for this helper");

    /* Anyone can take over an abstract name once its owner has gone. */
    struct ucred peer = channel_peer(channel);
    AUTO_FREE char *actual = xasprintf("%s.%d", name, peer.pid);

    if (peer.uid != caller.uid || !same_string(actual, address))
        return error_set(error, EPERM,
                         "PID %d of user %u listens there, and did not start this helper", peer.pid,
                         peer.uid);
    /* The end of sudo's terminal hangs up on a child that has not left its session yet. */
    signal(SIGHUP, SIG_IGN);

    pid_t helper = fork();

    if (helper == 0)
        helper_main(channel, NULL);
    return helper < 0 ? error_errno(error, "cannot start the helper") : 0;
}
