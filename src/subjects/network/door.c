#include "subjects/network/door.h"

#include <grp.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "run/channel.h"
#include "sys/cgroup.h"
#include "sys/process.h"
#include "sys/rights.h"

#define PATIENCE_SECONDS 60
#define GROUPS_MAX 1024

static int open_socket(__u32 guard, bool listens)
{
    AUTO_CLOSE int door = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    const struct sockaddr *any = (struct sockaddr *)&address;

    snprintf(address.sun_path + 1, sizeof(address.sun_path) - 1, "liveguard-door/%u", guard);
    if (listens ? bind(door, any, sizeof(address)) < 0 || listen(door, SOMAXCONN) < 0
                : connect(door, any, sizeof(address)) < 0)
        return -errno;
    return take_fd(&door);
}

/* Sends `passed`, or for -1 receives one. Returns it, or a negative errno. */
static int pass_descriptor(int socket, int passed)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(passed))] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){&(char){0}, 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof(control)};
    struct cmsghdr *header = (struct cmsghdr *)control;

    if (passed >= 0) {
        *header = (struct cmsghdr){CMSG_LEN(sizeof(passed)), SOL_SOCKET, SCM_RIGHTS};
        memcpy(CMSG_DATA(header), &passed, sizeof(passed));
        return sendmsg(socket, &message, MSG_NOSIGNAL) < 0 ? -errno : passed;
    }
    if (recvmsg(socket, &message, MSG_CMSG_CLOEXEC) <= 0 || header->cmsg_type != SCM_RIGHTS)
        return -EACCES;
    memcpy(&passed, CMSG_DATA(header), sizeof(passed));
    return passed;
}

/* The relay is not trusted: the kernel says who the client is, and what path it asked for. */
static void let_in(__u32 guard, int relay)
{
    struct detour detour = {{guard, -1}, .client = pass_descriptor(relay, -1)};
    struct ucred client = channel_peer(detour.client);
    gid_t groups[GROUPS_MAX];
    socklen_t size = sizeof(groups);

    relay_enlist(detour.pass);
    if (!detour_find(&detour) || !*detour.endpoint.path ||
        getsockopt(detour.client, SOL_SOCKET, SO_PEERGROUPS, groups, &size) < 0 ||
        setgroups(size / sizeof(gid_t), groups) < 0 || setgid(client.gid) < 0 ||
        setuid(client.uid) < 0)
        return;

    int server = detour_connect(&detour);

    if (server >= 0)
        pass_descriptor(relay, server);
}

static _Noreturn void keep_door(const struct spec *spec, int door)
{
    struct pollfd fds[] = {{process_shed_descriptors(door, false), POLLIN, 0},
                           {process_open((pid_t)NUMBER_OF(spec, relay_pid)), POLLIN, 0}};

    process_detach("lg-relay-door");
    signal(SIGCHLD, SIG_IGN);
    relay_enlist((struct relay_pass){spec->id, -1});
    if (!spec->supervised)
        cgroup_leave_callers();
    if (fds[1].fd < 0 ||
        rights_keep(RIGHT(SETUID) | RIGHT(SETGID) | RIGHT(DAC_OVERRIDE), &(struct error){0}) < 0)
        _exit(EXIT_FAILURE);
    while (poll(fds, ARRAY_SIZE(fds), -1) > 0 && !fds[1].revents) {
        AUTO_CLOSE int relay = accept4(fds[0].fd, NULL, NULL, SOCK_CLOEXEC);
        uid_t owner = (uid_t)(spec->supervised ? spec->uid : spec->caller);

        if (relay >= 0 && channel_peer(relay).uid == owner && fork() == 0) {
            alarm(PATIENCE_SECONDS);
            let_in(spec->id, relay);
            _exit(EXIT_SUCCESS);
        }
    }
    _exit(EXIT_SUCCESS);
}

void door_open(const struct spec *spec)
{
    AUTO_CLOSE int door = open_socket(spec->id, true);

    if (door >= 0 && fork() == 0)
        keep_door(spec, door);
}

int door_connect(const struct detour *detour)
{
    if (!*detour->endpoint.path || (geteuid() && channel_peer(detour->client).uid == geteuid()))
        return detour_connect(detour);

    AUTO_CLOSE int door = open_socket(detour->pass.guard, false);
    int r = door < 0                 ? door
            : channel_peer(door).uid ? -EACCES
                                     : pass_descriptor(door, detour->client);

    return r < 0 ? r : pass_descriptor(door, -1);
}
