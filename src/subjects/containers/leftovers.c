#include "subjects/containers/leftovers.h"

#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/containers/api.h"
#include "subjects/containers/owner.h"
#include "subjects/containers/reaper.h"
#include "subjects/containers/settings.h"
#include "subjects/containers/url.h"

#define PATIENCE_SECONDS 60

/* Testcontainers' reaper is meant to outlive the tests, and `--rm` is already at work. */
static bool goes_anyway(json_object *object)
{
    return is_reaper(object) || same_string(json_get_text(object, "State"), "removing");
}

static bool remove_one(struct http_reader *engine, int kind, json_object *object)
{
    AUTO_FREE char *id = url_encode(json_get_text(object, kind == API_VOLUME ? "Name" : "Id"));
    /* By force, Podman would take along the containers that still use a volume or a network. */
    AUTO_FREE char *target =
        xasprintf("%s/%s%s", api_kinds[kind].path, id, kind == API_CONTAINER ? "?force=1&v=1" : "");
    int status = api_call(engine, "DELETE", target, NULL, NULL);

    return status == HTTP_STATUS_NO_CONTENT || status == HTTP_STATUS_NOT_FOUND;
}

static int settle_kind(const struct owner *owner, struct http_reader *engine, int kind, bool keep,
                       json_object *found)
{
    AUTO_JSON json_object *objects = NULL;

    if (api_list(engine, kind, NULL, &objects) != HTTP_STATUS_OK)
        return -EPROTO;
    json_for_each(object, objects) {
        bool is_own = owner_made(owner, object);
        bool is_removed = is_own && !keep && remove_one(engine, kind, object);

        if (!is_own || goes_anyway(object))
            continue;

        json_object *entry = json_push(found, json_object_new_object());

        json_set_text(entry, "object", api_kinds[kind].object);
        json_set_text(entry, "name", api_name(object));
        json_set_bool(entry, "removed", is_removed);
    }
    return 0;
}

int leftovers_settle(const struct spec *spec, bool keep, json_object *found, struct error *error)
{
    AUTO_FREE char *path = path_join(TEXT_OF(spec, relay), OWNER_RECORD);
    AUTO_CLOSE int record = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    struct owner owner = {spec, record, {0}};

    /* Processes that are kept still need it. */
    if (!keep)
        owner_remove_relay(spec);
    if (owner_made_nothing(&owner))
        return 0;

    AUTO_CLOSE int socket = api_connect(TEXT_OF(spec, engine));
    AUTO_HTTP struct http_reader engine = {.socket = socket};
    int r = socket < 0 ? socket : owner_drop_root(error);

    signal(SIGPIPE, SIG_IGN);
    setsockopt(socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){PATIENCE_SECONDS, 0},
               sizeof(struct timeval));
    for (int kind = 0; r == 0 && kind < API_IMAGE; kind++)
        r = settle_kind(&owner, &engine, kind, keep, found);
    if (r == 0)
        return 0;
    return error_set(error, r,
                     "cannot look for the job's containers at %s: %s.\n  They bear the label %s.",
                     TEXT_OF(spec, engine), strerror(-r), owner_label(spec));
}
