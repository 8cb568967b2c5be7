#include "subjects/containers/reaper.h"

bool is_reaper(json_object *container)
{
    return json_get(api_labels(container), "org.testcontainers.ryuk");
}

static void drop_others(struct call *call, json_object *containers)
{
    for (size_t i = json_count(containers); i-- > 0;) {
        json_object *container = json_item(containers, i);

        if (is_reaper(container) && !owner_made(call->owner, container)) {
            json_object_array_del_idx(containers, i, 1);
            call->has_changed_answer = true;
        }
    }
}

void reaper_hide_others(struct call *call)
{
    AUTO_FREE char *client = http_header(call->request, "User-Agent");

    if (starts_with(client, "tc-node/"))
        call->finish = drop_others;
}
