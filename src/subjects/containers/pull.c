#include "subjects/containers/pull.h"

#include <string.h>

#include "base/alloc.h"
#include "subjects/containers/images.h"
#include "subjects/containers/tags.h"
#include "subjects/containers/url.h"

/* The engine asks the registry, with the client's credentials. Podman can tell only of a list. */
static json_object *ask_registry(struct call *call, const char *reference)
{
    AUTO_FREE char *server = http_header(&call->engine->message, "Server");
    AUTO_FREE char *login = http_header(call->request, "X-Registry-Auth");
    AUTO_FREE char *headers = xasprintf("Host: docker\r\nX-Registry-Auth: %s\r\n", login);
    AUTO_FREE char *name = url_encode(reference);
    AUTO_FREE char *line =
        starts_with(server, "Libpod")
            ? xasprintf("GET /v4.0.0/libpod/manifests/%s/json?tlsVerify=%s HTTP/1.1", name,
                        url_flag(call->target, "tlsVerify", true) ? "true" : "false")
            : xasprintf("GET /distribution/%s/json HTTP/1.1", name);
    AUTO_JSON json_object *answer = NULL;
    int status = http_send(call->engine->socket, line, headers, "", 0);

    if (status == 0)
        status = api_read(call->engine, &answer);
    /* That is no denial, since the pull itself would most likely have failed. */
    if ((status != HTTP_STATUS_OK || !answer) && !call->owner->spec->audit)
        call_fail(call, status >= HTTP_STATUS_BAD_REQUEST ? status : HTTP_STATUS_BAD_GATEWAY,
                  "liveguard: cannot tell whether this pull would move %s, which is in use: %s",
                  reference, status < 0 ? strerror(-status) : json_get_text(answer, "message"));
    return status == HTTP_STATUS_OK ? TAKE(answer) : NULL;
}

static bool was_pulled_by(json_object *image, json_object *descriptor)
{
    const char *digest = json_get_text(descriptor, "digest");

    return *digest && strstr(json_get_text(image, "RepoDigests"), digest);
}

/* One list has the same digest for all its platforms, which are OS[/ARCHITECTURE[/VARIANT]]. */
static bool is_for_asked_platform(const struct call *call, json_object *image)
{
    AUTO_FREE char *platform = url_value(call->target, "platform");
    AUTO_FREE char *architecture = url_value(call->target, "arch");
    const char *asked = strchr(platform, '/') ? strchr(platform, '/') + 1 : architecture;

    return !*asked || starts_with(asked, json_get_text(image, "Architecture"));
}

static void judge_tag(struct call *call, json_object *kept, const char *reference)
{
    AUTO_JSON json_object *image = call_inspect(call, API_IMAGE, reference);
    AUTO_JSON json_object *offer = image ? ask_registry(call, reference) : NULL;
    bool stays = was_pulled_by(image, json_get(offer, "Descriptor"));

    json_for_each(instance, json_get(offer, "manifests"))
        stays |= was_pulled_by(image, instance);
    if (offer && !(stays && is_for_asked_platform(call, image)))
        tags_judge_move(call, kept, reference, "");
}

/* A pull by digest sets no tag. */
static void judge_pull(struct call *call, const char *reference, bool takes_all_tags)
{
    if (strchr(reference, '@'))
        return;

    AUTO_JSON json_object *kept = tags_kept(call);
    AUTO_FREE char *wanted = tag_normal(reference);
    const char *given_tag = strchr(basename(reference), ':');
    int name_length = (int)(given_tag ? (size_t)(given_tag - reference) : strlen(reference));
    size_t stem = strrchr(wanted, ':') + 1 - wanted;

    json_object_object_foreach(kept, tag, id) {
        (void)id;
        if (takes_all_tags ? strncmp(tag, wanted, stem) != 0 : !same_string(tag, wanted))
            continue;

        AUTO_FREE char *one = xasprintf("%.*s:%s", name_length, reference, tag + stem);

        judge_tag(call, kept, one);
    }
}

void pull_or_import(struct call *call)
{
    AUTO_FREE char *image = url_value(call->target, "fromImage");
    AUTO_FREE char *tag = url_value(call->target, "tag");
    const char *own_tag = strpbrk(basename(image), ":@");
    /* The parameter replaces what the name has. */
    AUTO_FREE char *reference =
        *tag ? xasprintf("%.*s%c%s", (int)(own_tag ? (size_t)(own_tag - image) : strlen(image)),
                         image, strchr(tag, ':') ? '@' : ':', tag)
             : xstrdup(image);

    if (*image)
        judge_pull(call, reference, !*tag && !own_tag);
    else
        images_make(call);
}

/* `podman run` asks for a pull every time, with the policy "missing". */
void pull_by_libpod(struct call *call)
{
    AUTO_FREE char *reference = url_value(call->target, "reference");
    AUTO_FREE char *policy = url_value(call->target, "policy");
    const char *name = strstr(reference, "://");

    if (!strcasestr(policy, "missing") && strcasecmp(policy, "never") != 0)
        judge_pull(call, name ? name + strlen("://") : reference,
                   url_flag(call->target, "allTags", false));
}
