#include "service/daemon.h"

#include <poll.h>
#include <signal.h>
#include <sys/stat.h>

#include "guard/create.h"
#include "run/channel.h"
#include "service/members.h"
#include "service/requests.h"

/* As sd_listen_fds(3) has it. */
#define LISTENER 3
/* Room for each guard's helper, and as many other verbs. */
#define CALLS_PER_USER (2 * LG_MEMBER_SHARE(LG_GUARDS_MAX))
#define FULL_PAUSE_US 100000

struct calls {
    struct call {
        pid_t child;
        uid_t uid;
    } * items;
    size_t count;
};

/* Also forgets those that have ended. */
static size_t count_calls(struct calls *calls, uid_t uid)
{
    size_t kept = 0, own = 0;

    array_for_each(call, calls->items, calls->count)
        if (kill(call->child, 0) == 0) {
            own += call->uid == uid;
            calls->items[kept++] = *call;
        }
    calls->count = kept;
    return own;
}

static void take_call(struct calls *calls)
{
    AUTO_CLOSE int channel = accept4(LISTENER, NULL, NULL, SOCK_CLOEXEC);
    struct ucred peer = channel_peer(channel);

    if (channel < 0) {
        usleep(FULL_PAUSE_US);
        return;
    }
    if (count_calls(calls, peer.uid) >= CALLS_PER_USER) {
        channel_send_text(channel, MESSAGE_FAILED, "You have too many calls to the service open.");
        return;
    }

    pid_t child = fork();

    if (child == 0) {
        signal(SIGCHLD, SIG_DFL);
        requests_serve(channel, peer);
    }
    if (child > 0)
        *ARRAY_PUSH(calls->items, calls->count) = (struct call){child, peer.uid};
}

static void preload_in_background(void)
{
    struct error error;

    if (fork() != 0)
        return;
    close(LISTENER);
    signal(SIGCHLD, SIG_DFL);
    _exit(members_exist() && guards_preload(&error) < 0 ? error_print(&error, EXIT_FAILURE) : 0);
}

/* Whoever replaces the program need not know of us. */
static void follow_upgrade(char *program)
{
    struct stat running, installed;

    if (stat("/proc/self/exe", &running) == 0 && stat(program, &installed) == 0 &&
        (running.st_dev != installed.st_dev || running.st_ino != installed.st_ino))
        execv(program, (char *[]){program, SERVICE_VERB, NULL});
}

int daemon_serve(struct error *error)
{
    AUTO_FREE char *program = realpath("/proc/self/exe", NULL);
    AUTO_FREE char *self = xasprintf("%d", getpid());
    struct calls calls = {0};

    if (geteuid() != 0 || !program || !same_string(getenv("LISTEN_PID") ?: "", self))
        return error_set(error, EINVAL,
                         "only systemd starts this; see `liveguard-bpf setup --help`");
    signal(SIGCHLD, SIG_IGN);
    preload_in_background();
    while (TEMP_FAILURE_RETRY(poll(&(struct pollfd){LISTENER, POLLIN, 0}, 1, -1)) > 0) {
        follow_upgrade(program);
        take_call(&calls);
    }
    free(calls.items);
    return error_errno(error, "cannot wait for callers");
}
