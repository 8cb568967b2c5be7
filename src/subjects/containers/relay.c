#include "subjects/containers/relay.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/api.h"
#include "subjects/containers/buildx.h"
#include "subjects/containers/directory.h"
#include "subjects/containers/engines.h"
#include "subjects/containers/kernel.h"
#include "subjects/containers/session.h"
#include "subjects/containers/settings.h"
#include "sys/process.h"

#define LOOK_INTERVAL_MS 1000

/* The directory decides who may connect. In a container, any user may use a mounted socket. */
static int listen_in(const char *directory, const char *name)
{
    AUTO_CLOSE int listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path, sizeof(address.sun_path), "%s/%s", directory, name);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        chmod(address.sun_path, 0666) < 0 || listen(listener, SOMAXCONN) < 0)
        return -errno;
    return take_fd(&listener);
}

/* Only the child reads what the two sides say. */
static void serve_client(const struct owner *owner, int listener, int keeper)
{
    AUTO_CLOSE int client = accept4(listener, NULL, NULL, SOCK_CLOEXEC);
    AUTO_CLOSE int engine = client < 0 ? -1 : api_connect(TEXT_OF(owner->spec, engine));
    pid_t relay = getpid();

    if (client < 0 || fork() != 0)
        return;
    close(listener);
    close(keeper);
    signal(SIGCHLD, SIG_DFL);
    if (owner_drop_root(&(struct error){0}) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
        getppid() == relay)
        session_serve(owner, client, engine);
    _exit(EXIT_SUCCESS);
}

static void serve(const struct owner *owner, int listener, int keeper, int gate)
{
    struct pollfd fds[] = {{listener, POLLIN, 0}, {gate, POLLIN, 0}};

    do {
        if (fds[1].revents)
            fds[1].fd = -1;
        if (fds[0].revents)
            serve_client(owner, listener, keeper);
        poll(fds, ARRAY_SIZE(fds), LOOK_INTERVAL_MS);
    } while (kernel_guard_stands(owner, listener));
}

/* Answers at the gate with 0 or a negative errno, and waits there for the guard's id. */
static _Noreturn void relay_main(const struct spec *spec, const struct user *user, int gate)
{
    AUTO_FREE char *record = path_join(TEXT_OF(spec, relay), OWNER_RECORD);
    AUTO_FREE char *link = path_join(TEXT_OF(spec, relay), OWNER_ENGINE);
    struct owner owner = {spec, -1, 0};
    int listener = -1, keeper = -1;

    gate = process_shed_descriptors(gate, false);
    setsid();
    prctl(PR_SET_NAME, "liveguard-relay");
    signal(SIGPIPE, SIG_IGN);
    signal(SIGCHLD, SIG_IGN);

    int r = user_become(user, &(struct error){0});

    if (r == 0 && (chdir("/") < 0 || access(TEXT_OF(spec, engine), W_OK) < 0))
        r = -ENODEV;
    if (r == 0)
        r = directory_make(spec);
    if (r == 0 && symlink(TEXT_OF(spec, engine), link) < 0)
        r = -errno;
    if (r == 0)
        r = buildx_copy_store(spec, user_home(user) ?: "/");
    if (r == 0 && (listener = listen_in(TEXT_OF(spec, relay), OWNER_SOCKET)) < 0)
        r = listener;
    if (r == 0 && (keeper = listen_in(TEXT_OF(spec, relay), OWNER_KEEPER)) < 0)
        r = keeper;
    if (r == 0 && (owner.record = open(record, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) < 0)
        r = -errno;
    if (file_write_all(gate, &r, sizeof(r)) == 0 && r == 0 &&
        read(gate, &owner.guard, sizeof(owner.guard)) == sizeof(owner.guard))
        serve(&owner, listener, keeper, gate);
    owner_remove_relay(spec);
    _exit(EXIT_SUCCESS);
}

int relay_start(struct spec *spec, const struct user *user, int *gate, struct error *error)
{
    int pair[2], r = -EPIPE;

    *gate = -1;
    if (!TEXT_OF(spec, engine))
        return 0;
    if (directory_choose(spec, user, error) < 0)
        return -EIO;
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_errno(error, "cannot create a socket");

    AUTO_CLOSE int ours = pair[0];
    AUTO_FREE char *socket_path = path_join(TEXT_OF(spec, relay), OWNER_SOCKET);
    pid_t relay = fork();

    if (relay == 0)
        relay_main(spec, user, pair[1]);
    close(pair[1]);
    if (relay < 0 || read(ours, &r, sizeof(r)) < 0)
        r = -errno;
    /* The job could not use the engine without us either. */
    if (r == -ENODEV) {
        values_set(&spec->values, &relay_setting, NULL);
        return 0;
    }
    if (r < 0)
        return error_set(error, r, "cannot start the relay for containers in %s: %s",
                         TEXT_OF(spec, relay), strerror(-r));
    spec_protect_pid(spec, relay);
    *gate = take_fd(&ours);
    return containers_mark_relay(spec, socket_path, error);
}
