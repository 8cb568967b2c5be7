#include "events/report_digest.h"

#include "base/alloc.h"
#include "events/describe.h"

void digest_add(struct digest *digest, json_object *event)
{
    const char *action = json_get_text(event, "action"), *kind = json_get_text(event, "kind");
    const char *rule = json_get(event, "rule") ? json_get_text(event, "rule") : kind;
    AUTO_FREE char *key = xasprintf("%s %s", action, rule);
    bool is_full = digest->count >= DIGEST_EVENTS || digest->bytes >= DIGEST_BYTES;
    struct text headline = {0}, details = {0};

    /* A flood under one rule must not hide the one event under another. */
    if (digest->bytes >= DIGEST_BYTES_MAX || (json_tally(&digest->seen, key) > 1 && is_full)) {
        digest->omitted++;
        return;
    }
    describe_headline(&headline, event);
    describe_details(&details, event);
    digest->bytes += headline.length + details.length;

    struct digest_entry entry = {
        .is_denial = same_string(action, "denied") && !same_string(kind, "lost"),
        .time = printablef("%s", json_get_text(event, "time")),
        .rule = printablef("%s", rule),
        .scope = printablef("%s", json_get_text(event, "scope")),
        .headline = text_take(&headline),
        .details = text_take(&details),
    };

    digest->denials += entry.is_denial;
    *ARRAY_PUSH(digest->entries, digest->count) = entry;
}

void digest_free(struct digest *digest)
{
    array_for_each(entry, digest->entries, digest->count) {
        free(entry->time);
        free(entry->rule);
        free(entry->scope);
        free(entry->headline);
        free(entry->details);
    }
    free(digest->entries);
    json_cleanup(&digest->seen);
}
