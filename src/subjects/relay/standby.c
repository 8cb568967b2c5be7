#include "subjects/relay/standby.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/file.h"
#include "subjects/relay/part.h"
#include "sys/cgroup.h"
#include "sys/process.h"

/* Nothing tells us that an attached guard has gone. */
#define LOOK_INTERVAL_MS 1000
#define RESTART_US 100000

struct standby {
    struct relay relay;
    int gate;
    int life; /* the other end of `relay.ending` */
};

static int mark_identity(struct spec *spec, int badge)
{
    struct statx root;
    struct stat status;

    if (fstat(badge, &status) < 0 || statx(AT_FDCWD, "/", 0, STATX_MNT_ID | STATX_INO, &root) < 0)
        return -errno;
    spec_add_mark(spec, LG_MARK_RELAY, LG_RELAY_BADGE, status.st_ino);
    spec_add_mark(spec, LG_MARK_RELAY, LG_RELAY_ROOT_MOUNT, root.stx_mnt_id);
    spec_add_mark(spec, LG_MARK_RELAY, LG_RELAY_ROOT_INODE, root.stx_ino);
    return 0;
}

/* Returns a pidfd, or -1. */
static int start_worker(struct standby *standby, const struct relay_part *part)
{
    pid_t worker = fork();

    if (worker != 0)
        return worker < 0 ? -1 : process_open(worker);
    close(standby->gate);
    close(standby->life);
    prctl(PR_SET_NAME, part->name);
    relay_enlist(standby->relay.pass);
    part->serve(&standby->relay);
    _exit(EXIT_SUCCESS);
}

static void stand_by(struct standby *standby, const struct standby_plan *plan, const int *is_open)
{
    struct pollfd fds[SUBJECTS_MAX + 1], *gate = &fds[plan->count];
    struct relay_pass pass = standby->relay.pass;

    for (size_t i = 0; i <= plan->count; i++)
        fds[i] = (struct pollfd){i < plan->count ? -1 : standby->gate, POLLIN, 0};
    relay_enlist(pass);
    while (relay_ask(pass, (struct lg_relay_request){.op = LG_RELAY_PING}) == LG_RELAY_YES) {
        bool lacks_worker = false;

        if (gate->revents)
            gate->fd = -1;
        for (size_t i = 0; i < plan->count; i++) {
            if (fds[i].revents) {
                waitid(P_PIDFD, fds[i].fd, &(siginfo_t){0}, WEXITED);
                cleanup_close(&fds[i].fd);
                relay_ask(pass, (struct lg_relay_request){
                                    LG_RELAY_DIED, .texts = {(uintptr_t)plan->parts[i]->servers}});
                usleep(RESTART_US);
            }
            if (is_open[i] && fds[i].fd < 0)
                lacks_worker |= (fds[i].fd = start_worker(standby, plan->parts[i])) < 0;
        }
        poll(fds, plan->count + 1, gate->fd < 0 || lacks_worker ? LOOK_INTERVAL_MS : -1);
    }
}

void standby_main(struct spec *spec, const struct user *user, const struct standby_plan *plan,
                  int gate)
{
    struct standby standby = {.gate = process_shed_descriptors(gate, false)};
    struct standby_report report = {0};
    size_t known = spec->mark_count;
    bool serves = false;
    int ending[2] = {-1, -1};

    /* A group's leader stays in its session, where the scheduler switches to it most cheaply. */
    if (spec->supervised)
        setpgid(0, 0);
    process_detach(STANDBY_NAME);
    if (!spec->supervised)
        cgroup_leave_callers();

    int badge = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    int r = pipe2(ending, O_CLOEXEC) < 0 ? -errno : user_become(user, &(struct error){0});

    if (r == 0)
        r = mark_identity(spec, badge);
    for (size_t i = 0; i < plan->count; i++) {
        report.results[i] = r < 0 ? r : plan->parts[i]->open(spec, user);
        serves |= report.results[i] > 0;
    }
    while (known < spec->mark_count && report.mark_count < ARRAY_SIZE(report.marks))
        report.marks[report.mark_count++] = spec->marks[known++];
    standby.relay = (struct relay){spec, {.badge = badge}, .ending = ending[0]};
    standby.life = ending[1];
    if (file_write_all(standby.gate, &report, sizeof(report)) == 0 && serves &&
        read(standby.gate, &standby.relay.pass.guard, sizeof(__u32)) == sizeof(__u32))
        stand_by(&standby, plan, report.results);
    for (size_t i = 0; i < plan->count; i++)
        if (plan->parts[i]->close)
            plan->parts[i]->close(spec);
    _exit(EXIT_SUCCESS);
}
