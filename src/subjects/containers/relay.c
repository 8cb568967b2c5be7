#include "subjects/containers/relay.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/stat.h>

#include "base/file.h"
#include "spec/hashes.h"
#include "subjects/containers/abi.h"
#include "subjects/containers/api.h"
#include "subjects/containers/buildx.h"
#include "subjects/containers/directory.h"
#include "subjects/containers/engines.h"
#include "subjects/containers/session.h"
#include "subjects/containers/settings.h"
#include "subjects/containers/variables.h"
#include "subjects/network/network.h"

static int listener = -1, record = -1;

static int prepare(struct spec *spec, const struct user *user, struct error *error)
{
    return !TEXT_OF(spec, engine) ? 0 : directory_choose(spec, user, error) < 0 ? -EIO : 1;
}

/* The kernel sees a path before it is resolved. Podman may stand in for Docker by a symlink. */
static void mark_spellings(struct spec *spec)
{
    static const char *const aliases[] = {"/run/docker.sock", "/var/run/docker.sock",
                                          "/var/run/podman/podman.sock"};
    AUTO_STRLIST struct strlist paths = {0};

    owner_list_engines(spec, &paths);
    array_for_each(alias, aliases, ARRAY_SIZE(aliases)) {
        AUTO_FREE char *real = realpath(*alias, NULL);

        if (real && strlist_has(&paths, real))
            strlist_add_once(&paths, *alias);
    }
    strlist_for_each(path, &paths)
        spec_add_mark(spec, LG_MARK_ENGINE_SPELLING, hash_whole_name(path), true);
}

/* The directory decides who may connect. In a container, any user may use a mounted socket. */
static int listen_in_directory(struct spec *spec)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path, sizeof(address.sun_path), "%s/" OWNER_SOCKET, TEXT_OF(spec, relay));
    listener = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, sizeof(address)) < 0 ||
        chmod(address.sun_path, 0666) < 0 || listen(listener, SOMAXCONN) < 0)
        return -errno;
    relay_mark_name(spec, LG_MARK_ENGINE_RELAY, &address);
    mark_spellings(spec);
    return 1;
}

static int open_part(struct spec *spec, const struct user *user)
{
    AUTO_FREE char *record_path = path_join(TEXT_OF(spec, relay), OWNER_RECORD);
    AUTO_FREE char *link = path_join(TEXT_OF(spec, relay), OWNER_ENGINE);

    /* The job could not use the engine without us either. */
    if (access(TEXT_OF(spec, engine), W_OK) < 0)
        return 0;

    int r = directory_make(spec);

    if (r == 0 && symlink(TEXT_OF(spec, engine), link) < 0)
        r = -errno;
    if (r == 0)
        r = buildx_copy_store(spec, user_home(user) ?: "/");
    if (r == 0 && (record = open(record_path, O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600)) < 0)
        r = -errno;
    return r < 0 ? r : listen_in_directory(spec);
}

static int announce(struct spec *spec, bool is_open, struct strlist *variables, struct error *error)
{
    (void)error;
    if (!is_open) {
        values_set(&spec->values, &relay_setting, NULL);
        return 0;
    }
    strlist_push(VALUES(spec, connect_allow), path_join(TEXT_OF(spec, relay), OWNER_SOCKET));
    variables_list(spec, variables);
    return 0;
}

/* Only the child reads what the two sides say. */
static void serve_client(const struct owner *owner, int client)
{
    AUTO_CLOSE int engine = api_connect(TEXT_OF(owner->spec, engine));
    pid_t worker = getpid();

    if (fork() != 0)
        return;
    close(listener);
    signal(SIGCHLD, SIG_DFL);
    relay_enlist(owner->pass);
    if (owner_drop_root(&(struct error){0}) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
        getppid() == worker)
        session_serve(owner, client, engine);
    _exit(EXIT_SUCCESS);
}

static void serve(struct relay *relay)
{
    signal(SIGCHLD, SIG_IGN);
    for (int client; (client = relay_accept(relay, listener, -1)) >= 0; close(client))
        serve_client(&(struct owner){relay->spec, record, relay->pass}, client);
}

const struct relay_part containers_relay = {
    .name = "lg-relay-engine",
    .servers = "containers",
    .prepare = prepare,
    .announce = announce,
    .open = open_part,
    .serve = serve,
    .close = owner_remove_relay,
};
