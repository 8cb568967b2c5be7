#include "containers/images.h"

#include <string.h>

#include "base/alloc.h"
#include "containers/url.h"

static const char *without(const char *prefix, const char *text)
{
    return starts_with(text, prefix) ? text + strlen(prefix) : text;
}

/* One spelling for a tag, whichever engine or client wrote it. */
static char *normal_tag(const char *reference)
{
    const char *name =
        without("library/", without("docker.io/",
                                    without("index.docker.io/", without("localhost/", reference))));

    return xasprintf("%s%s", name, strpbrk(basename(name), ":@") ? "" : ":latest");
}

static bool is_same_tag(const char *one, const char *other)
{
    AUTO_FREE char *first = normal_tag(one);
    AUTO_FREE char *second = normal_tag(other);

    return same_string(first, second);
}

/* Objects if a container outside the job was made from this tag, or from this image if given. */
static bool judge_use(struct call *call, json_object *containers, const char *tag,
                      json_object *image)
{
    const char *id = without("sha256:", json_get_text(image, "Id"));

    json_for_each(container, containers) {
        const char *used = json_get_text(container, "Image");
        bool uses = image ? same_string(without("sha256:", json_get_text(container, "ImageID")), id)
                          : is_same_tag(used, tag);
        AUTO_FREE char *name = normal_tag(used);

        if (uses && !owner_made(call->owner, container) && !call_allows(call, name)) {
            call_object(call, call->operation, "image", name);
            return true;
        }
    }
    return false;
}

void images_tag(struct call *call)
{
    AUTO_FREE char *repository = url_value(call->target, "repo");
    AUTO_FREE char *tag = url_value(call->target, "tag");
    AUTO_STRLIST struct strlist tags = {0};

    url_values(call->target, "t", &tags);
    url_values(call->target, "reference", &tags);
    if (*repository)
        strlist_push(&tags, xasprintf("%s%s%s", repository, *tag ? ":" : "", tag));

    AUTO_JSON json_object *containers = tags.count ? call_list(call, API_CONTAINER, NULL) : NULL;

    strlist_for_each(each, &tags)
        judge_use(call, containers, each, NULL);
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
