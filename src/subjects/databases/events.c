#include "subjects/databases/events.h"

#include <string.h>

#include "events/allowance.h"
#include "events/describe.h"
#include "subjects/databases/settings.h"
#include "subjects/network/network.h"

/* Escaped, so that an entry matches only the one name. */
#define GLOB_SIGNS "*?[\\"

#define NOT_OWN                                                                                    \
    "on a server outside the job, a database is the job's only if it has \"test\" as a word in "   \
    "its name, was empty, or was made by a job. Point the test at such a one"
#define NOT_OWN_IN_REDIS                                                                           \
    "on a Redis outside the job, a database is the job's only if it was empty and unused. Point "  \
    "the test at such a one, as redis://localhost/15"
#define WITHOUT_TLS "Let the client go without TLS on this machine, as sslmode=prefer does"

static const struct operation {
    __u32 detail;
    const char *name;
    const char *words; /* before the database, if there is one, or else before the endpoint */
    const char *advice;
} operations[] = {
    {LG_DATABASE_OPEN, "open", "opening of the database", NOT_OWN},
    {LG_DATABASE_DROP, "drop", "drop of the database", NOT_OWN},
    {LG_DATABASE_RENAME, "rename", "rename of the database", NOT_OWN},
    {LG_DATABASE_CHANGE, "change", "change to the database", NOT_OWN},
    {LG_DATABASE_SERVER, "server", "the server-wide command",
     "this reaches beyond the job's own databases. Clear only those, as FLUSHDB does, or start a "
     "server of the test's own"},
    {LG_DATABASE_UNREADABLE, "unreadable", "unreadable database session with",
     "the guard cannot see which database an encrypted session opens. " WITHOUT_TLS
     ", or use sslmode=disable and gssencmode=disable"},
    {LG_DATABASE_INSISTS, "insists", "a client that left when it got no TLS from",
     "If it failed: the guard tells databases apart only in the clear. " WITHOUT_TLS "."},
    {LG_DATABASE_UNJUDGED, "unjudged", "an encrypted session, which is not judged, with",
     "An audit or a waiver leaves a client its TLS. To see what it opens, use sslmode=disable."},
};

static const struct operation *operation_of(__u32 detail)
{
    array_for_each(operation, operations, ARRAY_SIZE(operations))
        if (operation->detail == detail)
            return operation;
    return NULL;
}

static const char *advice_on(const struct operation *operation, const char *name)
{
    return starts_with(name, "redis:") ? NOT_OWN_IN_REDIS : operation->advice;
}

char *databases_words(enum lg_database_objection objection, const char *name)
{
    const struct operation *operation = operation_of(objection);

    return printablef("liveguard: denied %s %.80s: %s", operation->words, name ?: "this server",
                      advice_on(operation, name ?: ""));
}

/* Its first packet was PostgreSQL's, and nothing had told us to expect that there. */
static bool is_unlisted_server(const struct denial *denial)
{
    struct lg_endpoint endpoint;

    memcpy(&endpoint, denial->bytes, sizeof(endpoint));
    return denial->raw->rule == LG_RULE_LIVE_SERVICE && endpoint.waiting_inode && endpoint.port &&
           spec_rule_on(denial->spec, LG_RULE_DATABASE) &&
           !strlist_has(VALUES(denial->spec, servers), json_get_text(denial->target, "port"));
}

void databases_advise(const struct denial *denial)
{
    const struct operation *operation = operation_of(denial->raw->detail);
    json_object *event = denial->event, *target = denial->target;
    AUTO_FREE char *name = xstrdup(json_get_text(target, "database"));
    AUTO_FREE char *entry = with_backslashes(name, GLOB_SIGNS);

    if (denial->raw->kind != LG_KIND_ENDPOINT ||
        denial->raw->target_bytes < sizeof(struct lg_endpoint))
        return;
    if (is_unlisted_server(denial))
        allowance_offer(event, "this looks like PostgreSQL, on a port where none was expected",
                        servers_setting.name, json_get_text(target, "port"));
    if (!operation)
        return;
    json_set_text(target, "operation", operation->name);
    json_object_object_del(event, "allow");
    denial_advise(denial, operation->advice);
    if (denial->raw->action == LG_NOTED) {
        json_object_object_del(event, "rule");
        json_set_bool(event, "at_once", true);
    } else if (operation->detail == LG_DATABASE_SERVER) {
        json_object_object_del(target, "database");
        json_set_text(target, "command", name);
    } else if (*entry) {
        allowance_offer(event, advice_on(operation, name), databases_allow_setting.name, entry);
    }
}

bool databases_describe(struct text *text, json_object *event)
{
    json_object *target = json_get(event, "target");

    array_for_each(operation, operations, ARRAY_SIZE(operations))
        if (event_is(event, "connect") &&
            same_string(json_get_text(target, "operation"), operation->name)) {
            text_addf(text, " %s", operation->words);
            if (json_get(target, "database"))
                json_fill(text, " {database} at", target);
            if (json_get(target, "command"))
                json_fill(text, " {command} at", target);
            network_describe_endpoint(text, target);
            return true;
        }
    return false;
}
