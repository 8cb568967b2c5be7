#include "subjects/containers/creation.h"

#include <string.h>

#include "subjects/containers/settings.h"
#include "subjects/containers/storage.h"
#include "subjects/containers/variables.h"

static void note(struct call *call, const char *volume)
{
    int r = owner_note(call->owner, volume);

    if (r < 0)
        call_fail(call, HTTP_STATUS_INTERNAL_SERVER_ERROR, "liveguard: cannot write in %s: %s",
                  TEXT_OF(call->owner->spec, relay), strerror(-r));
}

void creation_of_network(struct call *call)
{
    note(call, "");
    owner_add_label(call->owner, call->body);
}

/* If the name exists, the engine answers with the old volume, which keeps its labels. */
void creation_of_volume(struct call *call)
{
    storage_judge_volume(call);
    creation_of_network(call);
}

void creation_of_container(struct call *call)
{
    call->new_volumes = json_object_new_array();
    /* Docker before 27 also takes the host's settings at the top, where libpod has its own. */
    storage_judge_container(call, call->body);
    storage_judge_container(call, api_member(call->body, "HostConfig"));
    if (call->socket_inside)
        variables_translate(call->owner->spec, api_member(call->body, "Env"), call->socket_inside);
    creation_of_network(call);
    json_for_each(request, call->new_volumes) {
        AUTO_JSON json_object *answer = NULL;

        owner_add_label(call->owner, request);

        int status =
            call->status ? 0 : api_call(call->engine, "POST", "/volumes/create", request, &answer);

        /* Someone else may have been quicker. */
        if (call_check(call, status, answer))
            call_object_if_foreign(call, "mount", API_VOLUME, answer);
    }
}

void creation_note_volumes(struct call *call)
{
    json_for_each(mount, json_get(call->container, "Mounts"))
        if (same_string(json_get_text(mount, "Type"), "volume") &&
            !strlist_has(&call->volumes, json_get_text(mount, "Name")))
            note(call, json_get_text(mount, "Name"));
}
