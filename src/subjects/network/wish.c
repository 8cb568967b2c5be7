#include "subjects/network/wish.h"

#include <ctype.h>
#include <string.h>

#include "base/strlist.h"
#include "sys/process.h"

#define HOST_BYTES_MAX 253
#define HTTP_PORT 80
#define HTTPS_PORT 443
/* From ssh(1). */
#define SSH_VALUE_OPTIONS "BbcDEeFIiJLlmOoPpQRSWw"

void wish_free(struct wish *wish)
{
    free(wish->host);
}

/* NULL for what could be no host, so that nothing else of a request gets into an event. */
static char *plain_host(const char *text, size_t length, const char *signs)
{
    length -= length && text[length - 1] == '.';
    if (!length || length > HOST_BYTES_MAX || strspn(text, signs) < length)
        return NULL;

    char *host = xstrndup(text, length);

    for (char *at = host; *at; at++)
        *at = (char)tolower((unsigned char)*at);
    return host;
}

struct wish wish_of_name(const char *name)
{
    size_t length = strcspn(name, ":");

    return (struct wish){
        .host = strspn(name, DIGITS ".") < length ? plain_host(name, length, ALNUM "-_.") : NULL};
}

static bool takes_next(const char *option)
{
    return strcspn(option, SSH_VALUE_OPTIONS) + 1 == strlen(option);
}

struct wish wish_of_ssh(pid_t client)
{
    AUTO_TEXT struct text line = {0};
    AUTO_STRLIST struct strlist words = {0};
    size_t at = 1;

    process_read(client, "cmdline", &line);
    strlist_split(&words, line.data, line.length);
    while (at < words.count && *words.items[at] == '-')
        at += 1 + takes_next(words.items[at]);
    if (at >= words.count || !same_string(basename(words.items[0]), "ssh"))
        return (struct wish){0};

    const char *user_end = strrchr(words.items[at], '@');

    return wish_of_name(user_end ? user_end + 1 : words.items[at]);
}

struct wish wish_of_request(const struct http_reader *reader)
{
    const struct text *target = &reader->message.target;
    struct http_parser_url url = {0};
    struct wish wish = {0};

    if (target->length &&
        http_parser_parse_url(target->data, target->length, reader->parser.method == HTTP_CONNECT,
                              &url) == 0 &&
        url.field_set & 1 << UF_HOST) {
        wish.host = plain_host(target->data + url.field_data[UF_HOST].off,
                               url.field_data[UF_HOST].len, ALNUM "-_.:");
        wish.port = url.port ?: strncasecmp(target->data, "https:", 6) ? HTTP_PORT : HTTPS_PORT;
    } else {
        AUTO_FREE char *host = http_header(&reader->message, "Host");

        wish = wish_of_name(host);
    }
    wish.port *= wish.host != NULL;
    wish.method = http_method_str(reader->parser.method);
    return wish;
}

bool wish_only_looks(const struct wish *wish)
{
    return wish->method && word_in(wish->method, "GET HEAD");
}
