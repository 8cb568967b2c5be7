#include "subjects/containers/tags.h"

#include <string.h>

#include "base/alloc.h"

static const char *without(const char *prefix, const char *text)
{
    return starts_with(text, prefix) ? text + strlen(prefix) : text;
}

char *tag_normal(const char *reference)
{
    const char *name =
        without("library/", without("docker.io/",
                                    without("index.docker.io/", without("localhost/", reference))));

    return xasprintf("%s%s", name, strpbrk(basename(name), ":@") ? "" : ":latest");
}

const char *tag_bare_id(const char *id)
{
    return without("sha256:", id);
}

json_object *tags_kept(struct call *call)
{
    AUTO_JSON json_object *containers = call_list(call, API_CONTAINER, NULL);
    json_object *kept = json_object_new_object();

    json_for_each(container, containers) {
        AUTO_FREE char *tag = tag_normal(json_get_text(container, "Image"));

        if (!owner_made(call->owner, container) && !call_allows(call, tag))
            json_set_text(kept, tag, tag_bare_id(json_get_text(container, "ImageID")));
    }
    return kept;
}

void tags_judge_move(struct call *call, json_object *kept, const char *reference,
                     const char *images)
{
    AUTO_FREE char *tag = tag_normal(reference);
    const char *id = json_get_text(kept, tag);

    if (json_get(kept, tag) && !(*id && strstr(images, id)))
        call_object(call, "retag", "image", tag);
}

/* The others write to the client, or to a file. */
void tags_judge_export(struct call *call, json_object *kept, const char *exporter,
                       const char *names)
{
    AUTO_FREE char *list = xstrdup(names);
    char *rest = list;

    if (!same_string(exporter, "moby") && !same_string(exporter, "image"))
        return;
    for (const char *name; (name = strsep(&rest, ", "));)
        if (*name)
            tags_judge_move(call, kept, name, "");
}
