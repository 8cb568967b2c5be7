#include "events/report_digest.h"

#include "base/alloc.h"
#include "events/describe.h"

static char *printable(const char *string)
{
    AUTO_TEXT struct text text = {0};

    text_add_printable(&text, string);
    return text_take(&text);
}

/* A flood under one rule must not hide the one event under another. */
static bool admit(struct digest *digest, const char *action, const char *rule)
{
    AUTO_FREE char *key = xasprintf("%s %s", action, rule);

    if (digest->bytes >= DIGEST_BYTES_MAX)
        return false;
    if (!digest->listed)
        digest->listed = json_object_new_object();
    if (json_get(digest->listed, key))
        return digest->count < DIGEST_EVENTS && digest->bytes < DIGEST_BYTES;
    json_set_bool(digest->listed, key, true);
    return true;
}

void digest_add(struct digest *digest, json_object *event)
{
    const char *action = json_get_text(event, "action"), *kind = json_get_text(event, "kind");
    const char *rule = json_get(event, "rule") ? json_get_text(event, "rule") : kind;
    AUTO_TEXT struct text headline = {0};
    AUTO_TEXT struct text details = {0};

    if (!admit(digest, action, rule)) {
        digest->omitted++;
        return;
    }
    describe_headline(&headline, event);
    describe_details(&details, event);
    digest->bytes += headline.length + details.length;

    struct digest_entry entry = {
        .is_denial = same_string(action, "denied") && !same_string(kind, "lost"),
        .time = printable(json_get_text(event, "time")),
        .rule = printable(rule),
        .scope = printable(json_get_text(event, "scope")),
        .headline = text_take(&headline),
        .details = text_take(&details),
    };

    digest->denials += entry.is_denial;
    *ARRAY_PUSH(digest->entries, digest->count) = entry;
}

void digest_free(struct digest *digest)
{
    for (size_t i = 0; i < digest->count; i++) {
        free(digest->entries[i].time);
        free(digest->entries[i].rule);
        free(digest->entries[i].scope);
        free(digest->entries[i].headline);
        free(digest->entries[i].details);
    }
    free(digest->entries);
    json_cleanup(&digest->listed);
}
