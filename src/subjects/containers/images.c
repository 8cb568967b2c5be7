#include "subjects/containers/images.h"

#include <string.h>

#include "base/alloc.h"
#include "subjects/containers/tags.h"
#include "subjects/containers/url.h"

static bool is_same_tag(const char *one, const char *other)
{
    AUTO_FREE char *first = tag_normal(one);
    AUTO_FREE char *second = tag_normal(other);

    return same_string(first, second);
}

/* Objects if a container outside the job was made from this tag, or from this image if given. */
static bool judge_use(struct call *call, json_object *containers, const char *tag,
                      json_object *image)
{
    const char *id = tag_bare_id(json_get_text(image, "Id"));

    json_for_each(container, containers) {
        const char *used = json_get_text(container, "Image");
        bool uses = image ? same_string(tag_bare_id(json_get_text(container, "ImageID")), id)
                          : is_same_tag(used, tag);
        AUTO_FREE char *name = tag_normal(used);

        if (uses && !owner_made(call->owner, container) && !call_allows(call, name)) {
            call_object(call, call->operation, "image", name);
            return true;
        }
    }
    return false;
}

static char *tag_in_query(const struct call *call)
{
    AUTO_FREE char *repository = url_value(call->target, "repo");
    AUTO_FREE char *tag = url_value(call->target, "tag");

    return *repository && *tag ? xasprintf("%s:%s", repository, tag) : TAKE(repository);
}

/* `id` is that of the image that gets them, if it is known. */
static void judge_tags(struct call *call, const char *id)
{
    AUTO_FREE char *tag = tag_in_query(call);
    AUTO_FREE char *text = url_value(call->target, "outputs");
    AUTO_JSON json_object *outputs = json_tokener_parse(text);
    AUTO_STRLIST struct strlist tags = {0};

    url_values(call->target, "t", &tags);
    url_values(call->target, "reference", &tags);
    if (*tag)
        strlist_add(&tags, tag);

    AUTO_JSON json_object *kept = tags.count || outputs ? tags_kept(call) : NULL;

    strlist_for_each(each, &tags)
        tags_judge_move(call, kept, each, id);
    json_for_each(output, outputs)
        tags_judge_export(call, kept, json_get_text(output, "Type"),
                          json_get_text(json_get(output, "Attrs"), "name"));
}

void images_make(struct call *call)
{
    judge_tags(call, "");
}

void images_tag(struct call *call)
{
    AUTO_JSON json_object *image = call_require(call, API_IMAGE, call->name);

    judge_tags(call, json_get_text(image, "Id"));
}

void images_untag(struct call *call)
{
    AUTO_FREE char *tag = tag_in_query(call);
    AUTO_JSON json_object *image = call_require(call, API_IMAGE, call->name);
    AUTO_JSON json_object *containers = call_list(call, API_CONTAINER, NULL);

    judge_use(call, containers, tag, *tag ? NULL : image);
}

/* One tag of several goes alone. An id, or the last tag, takes the image with it. */
static void judge_removal(struct call *call, const char *name)
{
    AUTO_JSON json_object *image = call_inspect(call, API_IMAGE, name);
    AUTO_JSON json_object *containers = image ? call_list(call, API_CONTAINER, NULL) : NULL;
    json_object *tags = json_get(image, "RepoTags");
    bool goes_alone = false;

    json_for_each(tag, tags)
        goes_alone |= json_count(tags) > 1 && is_same_tag(api_text(tag), name);
    judge_use(call, containers, name, goes_alone ? NULL : image);
}

void images_remove(struct call *call)
{
    judge_removal(call, call->name);
}

json_object *images_label_filter(const struct call *call)
{
    AUTO_FREE char *text = url_value(call->target, "filters");
    AUTO_JSON json_object *filters = json_tokener_parse(text);

    return json_object_get(json_get(filters, "label"));
}

static void judge_all(struct call *call, json_object *labels)
{
    AUTO_JSON json_object *images = call_list(call, API_IMAGE, labels);
    AUTO_JSON json_object *containers = call_list(call, API_CONTAINER, NULL);

    json_for_each(image, images)
        if (judge_use(call, containers, "", image))
            return;
}

void images_remove_listed(struct call *call)
{
    AUTO_STRLIST struct strlist names = {0};

    url_values(call->target, "images", &names);
    /* To Docker, it is the name of an image. */
    if (!names.count)
        strlist_add(&names, "remove");
    strlist_for_each(name, &names)
        judge_removal(call, name);
    if (url_flag(call->target, "all", false))
        judge_all(call, NULL);
}

/* By default it takes only images without a tag. */
void images_prune(struct call *call)
{
    AUTO_FREE char *text = url_value(call->target, "filters");
    AUTO_JSON json_object *filters = json_tokener_parse(text);
    AUTO_JSON json_object *labels = images_label_filter(call);
    const char *dangling = json_get_text(filters, "dangling"); /* {"false": true} or ["0"] */

    if (strstr(dangling, "\"false\"") || strstr(dangling, "\"0\"") ||
        url_flag(call->target, "all", false))
        judge_all(call, labels);
}
