#include "events/allowance.h"

#include <string.h>

#include "events/jsonl.h"
#include "policy/paths.h"
#include "policy/setting.h"

#define PLACE POLICY_FILE ":  "
#define OFFER ". Or, to open "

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
    text_addf(&because, "%s" OFFER "%s, add to " PLACE, advice, opens);
    allowance_add_line(&because, key, value);
    json_set_text(event, "because", because.data);
}

void allowance_offer(json_object *event, const char *advice, const char *key, const char *value)
{
    allowance_offer_opening(event, advice, key, value, setting_find(key)->opens);
}

char *allowance_advice(json_object *event)
{
    const char *because = json_get_text(event, "because");
    const char *offer = json_get(event, "allow") ? strstr(because, OFFER) : NULL;

    return xstrndup(because, offer ? (size_t)(offer - because) : strlen(because));
}

void allowance_name_file(json_object *event, const char *file)
{
    const char *because = json_get_text(event, "because"), *place = strstr(because, PLACE);

    if (place && json_get(event, "allow") && !same_string(basename(file), POLICY_FILE))
        json_give_text(
            event, "because",
            xasprintf("%.*s%s:  %s", (int)(place - because), because, file, place + strlen(PLACE)));
}
