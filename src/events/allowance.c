#include "events/allowance.h"

#include <fnmatch.h>
#include <string.h>

#include "events/jsonl.h"
#include "policy/paths.h"

#define PLACE POLICY_FILE ":  "
#define STORES                                                                                     \
    "postgres* mysqld* mariadbd redis* valkey* mongo* memcached 5432 3306 6379 27017 11211"

/* A colon may stand inside a plain scalar. */
static bool is_plain(const char *value)
{
    return *value && !value[strspn(value, ALNUM "/~._-+@:")] && !strchr("-+@:", *value) &&
           !strchr("-+@:", value[strlen(value) - 1]) && !same_string(value, "~") &&
           strcasecmp(value, "null") != 0;
}

/* A JSON string is a YAML one too. */
void allowance_add_value(struct text *text, const char *value)
{
    AUTO_JSON json_object *string = json_text(value);

    if (is_plain(value))
        text_add(text, value);
    else
        jsonl_add(text, string);
}

void allowance_add_line(struct text *text, const char *key, const char *value)
{
    const char *dot = strchr(key, '.');

    if (dot)
        text_addf(text, "%.*s: {", (int)(dot - key), key);
    text_addf(text, "%s: [", dot ? dot + 1 : key);
    allowance_add_value(text, value);
    text_add(text, dot ? "]}" : "]");
}

void allowance_offer_opening(json_object *event, const char *advice, const char *key,
                             const char *value, const char *opens)
{
    json_object *allow = json_set(event, "allow", json_object_new_object());
    AUTO_TEXT struct text because = {0};

    json_set_text(allow, "key", key);
    json_set_text(allow, "value", value);
    json_set_text(allow, "opens", opens);
    text_addf(&because, "%s. Or, to open %s, add to " PLACE, advice, opens);
    allowance_add_line(&because, key, value);
    json_set_text(event, "because", because.data);
}

bool allowance_reaches_databases(json_object *event)
{
    json_object *target = json_get(event, "target"), *listener = json_get(target, "listener");

    return same_string(json_get_text(event, "rule"), "database") ||
           word_matches(listener ? json_get_text(listener, "program")
                                 : json_get_text(target, "comm"),
                        STORES, FNM_LEADING_DIR) ||
           word_matches(json_get_text(target, "port"), STORES, FNM_LEADING_DIR);
}

static const char *opened_by_endpoint(json_object *event, const char *entry)
{
    if (allowance_reaches_databases(event))
        return "every database on this server, for any change or drop";
    if (starts_with(entry, "program:"))
        return "every socket on which a program of this name listens";
    if (!entry[strspn(entry, DIGITS)])
        return "whatever listens on this port of this machine, for any request";
    if (strchr("/@", *entry))
        return "whatever listens under such a name, for any request";
    return "whatever answers at this address, for any request";
}

static const char *opened_by(json_object *event, const char *key, const char *value)
{
    if (same_string(key, "connect.allow"))
        return opened_by_endpoint(event, value);
    if (same_string(key, "databases.allow"))
        return "the database of this name on every server, for any change or drop";
    if (same_string(key, "containers.allow"))
        return "every container, volume, network and image of this name, for removal too";
    if (same_string(key, "write.allow"))
        return "this path and all below it, for deletion too";
    if (same_string(key, "keyring.allow"))
        return "every secret and key to this request";
    if (same_string(key, "connect.shared-ports"))
        return "this port, whoever else receives on it";
    return "all that this rule protects";
}

void allowance_offer(json_object *event, const char *advice, const char *key, const char *value)
{
    allowance_offer_opening(event, advice, key, value, opened_by(event, key, value));
}

void allowance_name_file(json_object *event, const char *file)
{
    const char *because = json_get_text(event, "because"), *place = strstr(because, PLACE);

    if (place && json_get(event, "allow") && !same_string(basename(file), POLICY_FILE))
        json_give_text(
            event, "because",
            xasprintf("%.*s%s:  %s", (int)(place - because), because, file, place + strlen(PLACE)));
}
