#include "subjects/containers/routes.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "subjects/containers/archive.h"
#include "subjects/containers/buildkit.h"
#include "subjects/containers/creation.h"
#include "subjects/containers/images.h"
#include "subjects/containers/kernel.h"
#include "subjects/containers/pull.h"
#include "subjects/containers/reaper.h"
#include "subjects/containers/storage.h"
#include "subjects/containers/url.h"

static void judge_container(struct call *call, const char *name)
{
    call->container = call_require(call, API_CONTAINER, name);
    call_object_if_foreign(call, call->operation, API_CONTAINER, call->container);
}

/* The engine gets the id that was judged, since the name may pass to another container. */
static void change_container(struct call *call)
{
    judge_container(call, call->name);

    AUTO_FREE char *old = call->target;
    AUTO_FREE char *id = url_encode(json_get_text(call->container, "Id"));

    call->target = xasprintf("%.*s%s%s", (int)call->name_start, old, id,
                             old + call->name_start + call->name_length);
}

/* For Podman's --ignore, the engine itself answers that nothing was to do. */
static void end_container(struct call *call)
{
    bool may_be_missing = url_flag(call->target, "ignore", false);
    AUTO_JSON json_object *found =
        may_be_missing ? call_inspect(call, API_CONTAINER, call->name) : NULL;

    if (found || !may_be_missing)
        change_container(call);
}

static void attach(struct call *call)
{
    if (url_flag(call->target, "stdin", false))
        change_container(call);
}

static void commit(struct call *call)
{
    AUTO_FREE char *name = url_value(call->target, "container");

    if (url_flag(call->target, "pause", true))
        judge_container(call, name);
    images_make(call);
}

static void build(struct call *call)
{
    storage_judge_build(call);
    images_make(call);
}

static void change_connections(struct call *call)
{
    judge_container(call, api_text(api_member(call->body, "Container")));
}

static bool is_own(const struct call *call)
{
    return owner_made(call->owner, call->container);
}

static void require(struct call *call, bool worked)
{
    if (!worked)
        call_fail(call, HTTP_STATUS_SERVICE_UNAVAILABLE,
                  "liveguard: the guard does not answer, so it cannot take in the container %s",
                  api_name(call->container));
}

/* Podman makes a container's first process when a client attaches, ahead of the start. */
static void end_creation(struct call *call, json_object *answer)
{
    const char *id = api_text(json_get(answer, "Id"));

    call->container = *id ? call_inspect(call, API_CONTAINER, id) : NULL;
    if (!is_own(call))
        return;
    creation_note_volumes(call);
    require(call, kernel_add_container(call->owner, call->client, call->container));
}

static void start(struct call *call)
{
    change_container(call);
    if (!call->status && is_own(call))
        require(call, kernel_expect_start(call->owner, call->client, call->container));
}

static void add_endpoints(struct call *call, json_object *answer)
{
    AUTO_JSON json_object *now =
        is_own(call) ? call_inspect(call, API_CONTAINER, json_get_text(call->container, "Id"))
                     : NULL;

    (void)answer;
    if (json_get_bool(json_get(now, "State"), "Running"))
        require(call, kernel_add_endpoints(call->owner, call->client, now));
}

/* The kernel cannot see an unheld container end, so it goes on counting that as running. */
static void end_start(struct call *call, json_object *answer)
{
    bool has_failed = call->engine_status < 0 || call->engine_status >= HTTP_STATUS_BAD_REQUEST;

    add_endpoints(call, answer);
    if (!is_own(call))
        return;
    if (has_failed || kernel_holds(call->owner, call->client, call->container))
        require(call, kernel_add_container(call->owner, call->client, call->container));
    else
        require(call, kernel_report_unheld(call->owner, call->client, call->container));
}

static void change(struct call *call, int kind)
{
    AUTO_JSON json_object *object = call_inspect(call, kind, call->name);

    call_object_if_foreign(call, call->operation, kind, object);
}

static void change_volume(struct call *call)
{
    change(call, API_VOLUME);
}

static void change_network(struct call *call)
{
    change(call, API_NETWORK);
}

static bool is_built_in(const char *network)
{
    return same_string(network, "bridge") || same_string(network, "host") ||
           same_string(network, "none") || same_string(network, "podman");
}

/* Only labels narrow it. Whether an object is in use may change before the engine looks. */
static void prune(struct call *call, int kind)
{
    AUTO_JSON json_object *labels = images_label_filter(call);
    AUTO_JSON json_object *objects = call_list(call, kind, labels);

    json_for_each(object, objects)
        if (!(kind == API_NETWORK && is_built_in(api_name(object))) &&
            call_object_if_foreign(call, call->operation, kind, object))
            return;
}

static void prune_containers(struct call *call)
{
    prune(call, API_CONTAINER);
}

static void prune_networks(struct call *call)
{
    prune(call, API_NETWORK);
}

static void prune_volumes(struct call *call)
{
    prune(call, API_VOLUME);
}

static void unknown(struct call *call)
{
    AUTO_FREE char *request = xasprintf("%s /%s", call->method, call->name);

    call_object(call, call->operation, "endpoint", request);
}

/* The first that fits counts. */
static const struct route routes[] = {
    {"POST", "containers/create", "create", creation_of_container, ROUTE_READS_BODY, end_creation},
    {"GET", "containers/json", .judge = reaper_hide_others},
    {"POST", "containers/prune", "prune", .judge = prune_containers},
    {"POST", "containers/*/start", "start", start, .finish = end_start},
    {"POST", "containers/*/restart", "restart", start, .finish = end_start},
    {"POST", "containers/*/init", "start", start, .finish = end_start},
    {"POST", "containers/*/stop", "stop", .judge = end_container},
    {"POST", "containers/*/kill", "kill", .judge = change_container},
    {"POST", "containers/*/pause", "pause", .judge = change_container},
    {"POST", "containers/*/unpause", "unpause", .judge = change_container},
    {"POST", "containers/*/rename", "rename", .judge = change_container},
    {"POST", "containers/*/update", "update", .judge = change_container},
    {"POST", "containers/*/resize", "resize", .judge = change_container},
    {"POST", "containers/*/exec", "exec", .judge = change_container},
    {"GET", "containers/*/healthcheck", "exec", .judge = change_container},
    {"PUT", "containers/*/archive", "copy", .judge = change_container},
    {"POST", "containers/*/attach", "attach", attach, .flags = ROUTE_HIJACKS},
    {"GET", "containers/*/attach/ws", "attach", attach, .flags = ROUTE_HIJACKS},
    {"POST", "containers/*/wait", .judge = NULL},
    {"POST", "containers/*/shouldrestart", .judge = NULL},
    {"DELETE", "containers/*", "remove", .judge = end_container},
    /* An exec was judged when it was created. */
    {"POST", "exec/*/start", .flags = ROUTE_HIJACKS},
    {"POST", "exec/*/resize", .judge = NULL},
    {"POST", "exec/*/remove", .judge = NULL},

    {"POST", "networks/create", "create", creation_of_network, .flags = ROUTE_READS_BODY},
    {"POST", "networks/prune", "prune", .judge = prune_networks},
    {"POST", "networks/*/connect", "connect", change_connections, ROUTE_READS_BODY, add_endpoints},
    {"POST", "networks/*/disconnect", "disconnect", change_connections, .flags = ROUTE_READS_BODY},
    {"POST", "networks/*/update", "update", .judge = change_network},
    {"DELETE", "networks/*", "remove", .judge = change_network},

    {"POST", "volumes/create", "create", creation_of_volume, .flags = ROUTE_READS_BODY},
    {"POST", "volumes/prune", "prune", .judge = prune_volumes},
    {"POST", "volumes/*/import", "copy", .judge = change_volume},
    {"PUT", "volumes/*", "update", .judge = change_volume},
    {"DELETE", "volumes/*", "remove", .judge = change_volume},

    {"POST", "build", .judge = build},
    {"POST", "commit", "commit", .judge = commit},
    {"POST", "images/create", .judge = pull_or_import},
    {"POST", "images/import", .judge = images_make},
    {"POST", "images/*/tag", .judge = images_tag},
    {"POST", "images/*/untag", "remove", .judge = images_untag},
    {"POST", "images/prune", "prune", .judge = images_prune},
    {"DELETE", "images/remove", "remove", .judge = images_remove_listed},
    {"DELETE", "images/*", "remove", .judge = images_remove},
    {"POST", "images/pull", .judge = pull_by_libpod},
    {"POST", "images/load", .judge = archive_load},
    {"POST", "images/*/push", .judge = NULL},
    {"POST", "auth", .judge = NULL},
    {"POST", "build/cancel", .judge = NULL},
    {"POST", "build/prune", .judge = NULL},
    {"POST", "session", .flags = ROUTE_HIJACKS},
    {"POST", "grpc", .judge = buildkit_connect, .flags = ROUTE_HIJACKS},

    {"GET", "*", .judge = NULL},
    {"HEAD", "*", .judge = NULL},
    {"OPTIONS", "*", .judge = NULL},
};

/* What follows /v1.43/ or /v4.0.0/libpod/. */
static const char *skip_prefixes(const char *path)
{
    path += *path == '/';
    if (*path == 'v' && isdigit((unsigned char)path[1]) && strchr(path, '/'))
        path = strchr(path, '/') + 1;
    return starts_with(path, "libpod/") ? path + strlen("libpod/") : path;
}

static bool fits(const struct route *route, const char *path)
{
    const char *star = strchr(route->path, '*');

    if (!star)
        return same_string(path, route->path);
    return strlen(path) >= strlen(route->path) - 1 &&
           strncmp(path, route->path, star - route->path) == 0 && ends_with(path, star + 1);
}

/*
 * The engines route by the decoded path. We match it as it came, so an escape in any part but the
 * name makes a change unknown.
 */
const struct route *routes_find(struct call *call)
{
    static const struct route otherwise = {"", "*", "call", .judge = unknown};
    AUTO_FREE char *whole = xstrndup(call->target, strcspn(call->target, "?"));
    const char *path = skip_prefixes(whole);
    const struct route *route = &otherwise;

    for (size_t i = 0; route == &otherwise && i < ARRAY_SIZE(routes); i++)
        if (same_string(routes[i].method, call->method) && fits(&routes[i], path))
            route = &routes[i];
    if (strchr(route->path, '*')) {
        call->name_start = path - whole + strcspn(route->path, "*");
        call->name_length = strlen(path) - (strlen(route->path) - 1);
    }
    call->name = url_decode(whole + call->name_start, call->name_length, false);
    call->operation = route->operation;
    call->finish = route->finish;
    return route;
}
