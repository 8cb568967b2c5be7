#include "subjects/containers/engines.h"

#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "base/json.h"
#include "spec/hashes.h"
#include "subjects/containers/abi.h"
#include "subjects/containers/settings.h"
#include "subjects/files/files.h"
#include "subjects/network/network.h"
#include "subjects/services/services.h"

#define UNIX_SCHEME "unix://"

static const char *variable(const char *name)
{
    const char *value = getenv(name);

    return value && *value ? value : NULL;
}

char *containers_socket_of(const char *url)
{
    return url && starts_with(url, UNIX_SCHEME) ? realpath(url + strlen(UNIX_SCHEME), NULL) : NULL;
}

char *containers_client_directory(const char *home)
{
    return variable("DOCKER_CONFIG") ? xstrdup(variable("DOCKER_CONFIG"))
                                     : path_join(home, ".docker");
}

char *containers_context_host(const char *home, const char *name)
{
    AUTO_FREE char *directory = containers_client_directory(home);
    AUTO_FREE char *pattern = path_join(directory, "contexts/meta/*/meta.json");
    CLEANUP(globfree) glob_t files = {0};

    glob(pattern, 0, NULL, &files);
    for (size_t i = 0; i < files.gl_pathc; i++) {
        AUTO_JSON json_object *context = json_object_from_file(files.gl_pathv[i]);

        if (*name && same_string(json_get_text(context, "Name"), name))
            return xstrdup(
                json_get_text(json_get(json_get(context, "Endpoints"), "docker"), "Host"));
    }
    return NULL;
}

/* The engine of the docker CLI's current context, if that is not the default one. */
static char *context_host(const char *home)
{
    AUTO_FREE char *directory = containers_client_directory(home);
    AUTO_FREE char *file = path_join(directory, "config.json");
    AUTO_JSON json_object *config = json_object_from_file(file);

    return containers_context_host(home, variable("DOCKER_CONTEXT")
                                             ?: json_get_text(config, "currentContext"));
}

/* Adds URLs in the order that clients try, and returns whether the caller named the first. */
static bool list_engines(const struct spec *spec, struct strlist *urls)
{
    const char *home = spec->home ? spec->home : "/";
    AUTO_FREE char *runtime = variable("XDG_RUNTIME_DIR") ? xstrdup(variable("XDG_RUNTIME_DIR"))
                                                          : xasprintf("/run/user/%u", geteuid());
    AUTO_FREE char *context = context_host(home);
    const char *named[] = {variable("DOCKER_HOST"), context, variable("CONTAINER_HOST")};

    for (size_t i = 0; i < ARRAY_SIZE(named); i++)
        if (named[i])
            strlist_add(urls, named[i]);

    bool is_named = urls->count;

    strlist_add(urls, UNIX_SCHEME "/var/run/docker.sock");
    strlist_push(urls, xasprintf(UNIX_SCHEME "%s/docker.sock", runtime));
    strlist_push(urls, xasprintf(UNIX_SCHEME "%s/.docker/desktop/docker.sock", home));
    strlist_push(urls, xasprintf(UNIX_SCHEME "%s/podman/podman.sock", runtime));
    strlist_add(urls, UNIX_SCHEME "/run/podman/podman.sock");
    return is_named;
}

/* A relay would open what the policy has closed. */
static bool is_usable(const struct spec *spec, const char *path)
{
    struct stat status;

    strlist_for_each(entry, VALUES(spec, deputy_sockets)) {
        AUTO_FREE char *closed = realpath(entry, NULL);

        if (closed && path_within(path, closed) && spec_rule_on(spec, LG_RULE_DEPUTY))
            return false;
    }
    return stat(path, &status) == 0 && S_ISSOCK(status.st_mode);
}

/* live-service leaves these sockets to this rule. */
static void mark(struct spec *spec, const struct mounts *mounts, const char *path)
{
    spec_add_mark(spec, LG_MARK_ENGINE_SOCKET, hash_place(mounts, path), true);
    if (access(path, F_OK) == 0)
        strlist_add_once(VALUES(spec, connect_allow), path);
}

int containers_survey(struct spec *spec, struct error *error)
{
    AUTO_STRLIST struct strlist urls = {0};
    AUTO_MOUNTS struct mounts mounts = {0};
    bool is_on = spec_rule_on(spec, LG_RULE_CONTAINER);

    if (!is_on && spec->rules[LG_RULE_CONTAINER].state != RULE_OFF)
        return 0;

    bool is_named = list_engines(spec, &urls);
    int r = mounts_read(&mounts, error);

    for (size_t i = 0; r == 0 && i < urls.count; i++) {
        if (!starts_with(urls.items[i], UNIX_SCHEME "/"))
            continue;

        /* An engine may start later, and make the socket and its directory. */
        AUTO_FREE char *path = path_future(urls.items[i] + strlen(UNIX_SCHEME));

        mark(spec, &mounts, path);
        if (is_on && !TEXT_OF(spec, engine) && (i == 0 || !is_named) && is_usable(spec, path))
            values_set(&spec->values, &engine_setting, TAKE(path));
    }
    /* The relay asks whether a container's mounts lie where the job may write. */
    if (TEXT_OF(spec, engine))
        values_set(&spec->values, &needs_ground_setting, xstrdup("true"));
    if (is_on && !starts_with(urls.items[0], UNIX_SCHEME))
        notice("containers are not judged: the engine is not reached through a Unix socket");
    return r;
}
