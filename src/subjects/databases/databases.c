#include "subjects/databases/databases.h"

#include "events/allowance.h"
#include "events/describe.h"
#include "policy/layer.h"
#include "subjects/databases/abi.h"
#include "subjects/network/network.h"

/* Escaped, so that an entry matches only the one name. */
#define GLOB_SIGNS "*?[\\"

static const struct setting databases_allow_setting = {
    .name = "databases.allow",
    .help = "Globs for the PostgreSQL databases that the job may open and drop too.",
    .flag = {"allow-database", "GLOB", "let the job open and drop these PostgreSQL databases too"},
    .check = check_name_glob,
    .is_exception = true,
    .table = LG_TABLE_DATABASES,
    .status = "allowed.databases",
    .title = "may open the databases",
    .opens = "the database of this name on every server, for any change or drop",
    .doubt = "it opens a database that is no test's",
};

static const struct operation {
    __u32 detail;
    const char *name;
    const char *words; /* before the database, if there is one, or else before the endpoint */
} operations[] = {
    {LG_DATABASE_OPEN, "open", "opening of the database"},
    {LG_DATABASE_DROP, "drop", "drop of the database"},
    {LG_DATABASE_RENAME, "rename", "rename of the database"},
    {LG_DATABASE_UNREADABLE, "unreadable", "unreadable PostgreSQL session with"},
};

static int survey(struct spec *spec, const struct policy *policy, struct error *error)
{
    (void)error;
    if (policy->rules[LG_RULE_DATABASE].state == RULE_OFF)
        spec_add_mark(spec, LG_MARK_ANY_DATABASE, 0, true);
    return 0;
}

/* It has the last word on a connection, of which the network has said what it could. */
static void advise(const struct denial *denial)
{
    const char *foreign =
        "on a server outside the job, only a database with \"test\" as a word in its "
        "name is the job's. Point the test at such a one";
    AUTO_FREE char *entry = with_backslashes(json_get_text(denial->target, "database"), GLOB_SIGNS);

    if (denial->raw->kind != LG_KIND_ENDPOINT)
        return;
    array_for_each(operation, operations, ARRAY_SIZE(operations))
        if (operation->detail == denial->raw->detail)
            json_set_text(denial->target, "operation", operation->name);
    if (*entry)
        allowance_offer(denial->event, foreign, databases_allow_setting.name, entry);
    else if (denial->raw->detail == LG_DATABASE_UNREADABLE)
        network_offer_endpoint(
            denial->event,
            "the guard cannot see which database an encrypted session opens. Use the "
            "server's Unix socket, or sslmode=disable and gssencmode=disable");
    else if (denial->raw->rule == LG_RULE_DATABASE && denial->raw->detail != LG_CONNECTIONS_FULL)
        network_offer_endpoint(denial->event, foreign);
}

static bool describe(struct text *text, json_object *event)
{
    json_object *target = json_get(event, "target");

    array_for_each(operation, operations, ARRAY_SIZE(operations))
        if (event_is(event, "connect") &&
            same_string(json_get_text(target, "operation"), operation->name)) {
            text_addf(text, " %s", operation->words);
            if (json_get(target, "database"))
                json_fill(text, " {database} at", target);
            network_describe_endpoint(text, target);
            return true;
        }
    return false;
}

const struct subject databases_subject = {
    .settings = LIST_OF(setting, &databases_allow_setting),
    .survey = survey,
    .advise = advise,
    .describe = describe,
};
