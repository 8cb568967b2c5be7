#include "subjects/network/wish.h"

#include <ctype.h>
#include <string.h>

#define HOST_BYTES_MAX 253
#define HTTP_PORT 80
#define HTTPS_PORT 443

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
