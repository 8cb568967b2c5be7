#include "subjects/containers/url.h"

#include <ctype.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

char *url_encode(const char *text)
{
    AUTO_TEXT struct text encoded = {0};

    for (const unsigned char *at = (const unsigned char *)text; *at; at++)
        text_addf(&encoded, isalnum(*at) || *at == '/' ? "%c" : "%%%02X", *at);
    return xstrdup(text_string(&encoded));
}

char *url_decode(const char *text, size_t length, bool plus_is_space)
{
    char *decoded = xstrndup(text, length), *out = decoded;

    for (const char *at = decoded; *at; at++) {
        bool is_escape =
            *at == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2]);
        long byte = is_escape ? strtol((char[]){at[1], at[2], '\0'}, NULL, 16) : 0;

        *out++ = (char)(byte ? byte : plus_is_space && *at == '+' ? ' ' : *at);
        at += byte ? 2 : 0;
    }
    *out = '\0';
    return decoded;
}

void url_values(const char *target, const char *key, struct strlist *values)
{
    for (const char *mark = strchr(target, '?'); mark; mark = strchr(mark + 1, '&')) {
        AUTO_FREE char *pair = url_decode(mark + 1, strcspn(mark + 1, "&"), true);

        if (starts_with(pair, key) && pair[strlen(key)] == '=')
            strlist_add(values, pair + strlen(key) + 1);
    }
}

char *url_value(const char *target, const char *key)
{
    AUTO_STRLIST struct strlist values = {0};

    url_values(target, key, &values);
    return xstrdup(values.count ? values.items[0] : "");
}

bool url_flag(const char *target, const char *key, bool by_default)
{
    AUTO_FREE char *value = url_value(target, key);

    if (!*value)
        return by_default;
    return !same_string(value, "0") && strcasecmp(value, "false") != 0 &&
           strcasecmp(value, "no") != 0 && strcasecmp(value, "none") != 0;
}
