#include "subjects/containers/redirect.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "subjects/containers/owner.h"
#include "subjects/containers/relay_redirect.h"
#include "subjects/containers/settings.h"

static void add_alias(struct strlist *paths, const struct strlist *engines, const char *alias)
{
    AUTO_FREE char *real = realpath(alias, NULL);

    if (real && strlist_has(engines, real))
        strlist_add_once(paths, alias);
}

/* The program sees a path before it is resolved. Podman may stand in for Docker by a symlink. */
static void list_spellings(const struct spec *spec, struct strlist *paths)
{
    AUTO_STRLIST struct strlist engines = {0};

    owner_list_engines(spec, &engines);
    strlist_add_all(paths, &engines);
    add_alias(paths, &engines, "/run/docker.sock");
    add_alias(paths, &engines, "/var/run/docker.sock");
    add_alias(paths, &engines, "/var/run/podman/podman.sock");
}

static void send_descriptor(int socket, int descriptor)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(descriptor))] = {0};
    struct msghdr message = {.msg_iov = &(struct iovec){"", 1},
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof(control)};
    struct cmsghdr *header = (struct cmsghdr *)control;

    *header = (struct cmsghdr){CMSG_LEN(sizeof(descriptor)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &descriptor, sizeof(descriptor));
    sendmsg(socket, &message, MSG_NOSIGNAL);
}

/*
 * The link's only reference waits in the backlog of a socket on which the relay never accepts. So
 * the redirection ends exactly when the relay does, however that dies.
 */
void redirect_start(const struct spec *spec, int guards, int cgroup)
{
    AUTO_CLOSE int keeper = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    AUTO_STRLIST struct strlist paths = {0};
    struct ucred relay;
    struct statx root;

    snprintf(address.sun_path, sizeof(address.sun_path), "%s/" OWNER_KEEPER, TEXT_OF(spec, relay));
    if (!redirect_is_possible() || statx(AT_FDCWD, "/", 0, STATX_MNT_ID, &root) < 0 ||
        connect(keeper, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        getsockopt(keeper, SOL_SOCKET, SO_PEERCRED, &relay, &(socklen_t){sizeof(relay)}) < 0)
        return;

    struct lg_redirect settings = {spec->id, relay.pid, (int)root.stx_mnt_id, {""}};

    snprintf(settings.relay.text, sizeof(settings.relay.text), "%s/" OWNER_SOCKET,
             TEXT_OF(spec, relay));
    list_spellings(spec, &paths);

    AUTO_CLOSE int link = redirect_attach(&settings, &paths, guards, cgroup);

    if (link >= 0)
        send_descriptor(keeper, link);
}
