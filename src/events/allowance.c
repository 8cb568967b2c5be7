#include "events/allowance.h"

#include <string.h>

#include "events/jsonl.h"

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

void allowance_offer(json_object *event, const char *advice, const char *key, const char *value)
{
    json_object *allow = json_set(event, "allow", json_object_new_object());
    AUTO_TEXT struct text because = {0};

    json_set_text(allow, "key", key);
    json_set_text(allow, "value", value);
    text_addf(&because, "%s, or add to .liveguard.yaml:  ", advice);
    allowance_add_line(&because, key, value);
    json_set_text(event, "because", because.data);
}
