#include "guard/scribe.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "events/log.h"
#include "events/readers.h"
#include "events/waiter.h"
#include "guard/guard.h"
#include "kernel/record.h"
#include "liveguard.h"
#include "sys/cgroup.h"
#include "sys/process.h"

/* A guard whose cgroup is gone ends only when someone looks. */
#define SWEEP_MS 10000
#define PATIENCE_MS 10000

/* A connection carries nothing. The scribe closes it once it has drained the ring. */
static int open_bell(const char *name, bool listens)
{
    AUTO_CLOSE int bell = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct sockaddr *any = (struct sockaddr *)&address;

    snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "liveguard-scribe/%s", name);
    if (listens ? bind(bell, any, sizeof(address)) < 0 || listen(bell, SOMAXCONN) < 0
                : connect(bell, any, sizeof(address)) < 0)
        return -1;
    return take_fd(&bell);
}

static void keep_log(const char *name, int bell)
{
    AUTO_WAITER(waiter);
    int64_t swept = clock_ms();
    struct error error;

    for (bool drains = true; record_exists(name);) {
        /* An earlier guard's scribe may have held the address. */
        struct pollfd rung = {bell = bell < 0 ? open_bell(name, true) : bell, POLLIN, 0};
        int caller = accept4(bell, NULL, NULL, SOCK_CLOEXEC);

        if ((drains || caller >= 0) && waiter_drain(&waiter, &error) < 0)
            sleep(1);
        cleanup_close(&caller);
        drains = waiter_wait(&waiter, &rung, 1, SWEEP_MS);
        if (clock_ms() - swept >= SWEEP_MS && guards_tidy(&error) == 0)
            swept = clock_ms();
    }
}

static _Noreturn void scribe_main(int channel)
{
    char name[LG_NAME_MAX + 1] = {0};

    setsid();
    prctl(PR_SET_NAME, "lg-scribe");
    channel = process_shed_descriptors(channel, false);
    if (chdir("/") < 0 || rights_keep(guards_upkeep_rights(), &(struct error){0}) < 0 ||
        recv(channel, name, LG_NAME_MAX, 0) <= 0)
        _exit(EXIT_SUCCESS);

    int bell = open_bell(name, true);

    send(channel, "", 1, MSG_NOSIGNAL);
    close(channel);
    keep_log(name, bell);
    _exit(EXIT_SUCCESS);
}

int scribe_start(void)
{
    int pair[2];

    /* Inside another job, it would be a member, and in the end an orphan. */
    if (liveguard_state() != LIVEGUARD_NONE ||
        socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, pair) < 0)
        return -1;

    AUTO_CLOSE int ours = pair[0];
    AUTO_CLOSE int theirs = pair[1];
    AUTO_CLOSE int root = cgroup_open("/", &(struct error){0});
    pid_t scribe = fork();

    if (scribe == 0)
        scribe_main(theirs);

    AUTO_FREE char *pid = xasprintf("%d", scribe);

    return scribe < 0 || file_write_at(root, "cgroup.procs", pid) < 0 ? -1 : take_fd(&ours);
}

void scribe_assign(int scribe, uid_t user, const char *name)
{
    char ready;

    if ((send(scribe, name, strlen(name), MSG_NOSIGNAL) < 0 || recv(scribe, &ready, 1, 0) != 1) &&
        user != 0)
        notice("%s has no process to keep its log up to date; `sudo liveguard-bpf tail` does",
               name);
}

int scribe_await(const char *name, struct error *error)
{
    AUTO_STRLIST struct strlist names = {0};
    size_t ours = 0;

    if (name)
        strlist_add(&names, name);
    else if (log_list(&names, error) < 0)
        strlist_free(&names);
    strlist_for_each(each, &names) {
        if (!readers_include_us(each))
            continue;

        AUTO_CLOSE int bell = open_bell(each, false);

        if (bell >= 0 && poll(&(struct pollfd){bell, POLLIN, 0}, 1, PATIENCE_MS) == 0)
            notice("warning: the log of %s may lack its latest events; sudo fetches them", each);
        ours++;
    }
    return ours ? 0
                : error_set(error, EACCES,
                            "no guard that you made has left a log%s%s.\n  For the others, run "
                            "it again with sudo.",
                            name ? " named " : "", name ? name : "");
}
