#include "subjects/databases/redis_request.h"

#include <ctype.h>
#include <string.h>

#define WORDS_KEPT 7
#define KEPT_BYTES_MAX (1 << 20)
#define LINE_END_BYTES 2

void redis_request_free(struct redis_request *request)
{
    strlist_free(&request->words);
}

/* Returns its size, or 0 if the session has ended. */
static size_t await_line(struct redis *redis, size_t offset)
{
    struct wire *wire = &redis->session.wire;
    ssize_t size;

    while (!(size = redis_line(&wire->client, offset)))
        if (!wire_need(wire, side_count(&wire->client) + 1))
            return 0;
    return size < 0 ? redis_fail(redis, CLIENT_MALFORMED) : (size_t)size;
}

/* The same for one with this sign and a count. */
static size_t await_count(struct redis *redis, size_t offset, int sign, long *count)
{
    size_t size = await_line(redis, offset);
    const unsigned char *line = side_bytes(&redis->session.wire.client) + offset;

    if (size && (*line != sign || !redis_number(line, size, count) || (sign == '$' && *count < 0)))
        return redis_fail(redis, CLIENT_MALFORMED);
    return size;
}

/* Quotes keep a word together. No word that is judged needs an escape. */
static void split_line(const char *line, size_t size, struct strlist *words)
{
    for (size_t at = 0; at < size && words->count < WORDS_KEPT; at++) {
        AUTO_TEXT struct text word = {0};
        size_t start = at;

        for (char quote = 0; at < size && (quote || !isspace((unsigned char)line[at])); at++)
            if (quote ? line[at] == quote : line[at] == '"' || line[at] == '\'')
                quote = (char)(quote ? 0 : line[at]);
            else
                text_add_bytes(&word, &line[at += quote && line[at] == '\\' && at + 1 < size], 1);
        if (at > start)
            strlist_add(words, text_string(&word));
    }
}

bool redis_request_read(struct redis *redis, struct redis_request *request)
{
    struct wire *wire = &redis->session.wire;

    if (!wire_need(wire, 1))
        return false;
    if (*side_bytes(&wire->client) != '*') {
        request->size = await_line(redis, 0);
        split_line((char *)side_bytes(&wire->client), request->size, &request->words);
        return request->size;
    }
    request->size = await_count(redis, 0, '*', &request->unread);
    for (long length = 0; request->size && request->unread > 0 && request->words.count < WORDS_KEPT;
         request->unread--) {
        size_t head = await_count(redis, request->size, '$', &length);

        if (head && length > KEPT_BYTES_MAX)
            return request->words.count || redis_fail(redis, CLIENT_MALFORMED);
        if (!head || !wire_need(wire, request->size + head + length + LINE_END_BYTES))
            return false;
        strlist_push(&request->words,
                     xstrndup((char *)side_bytes(&wire->client) + request->size + head, length));
        request->size += head + length + LINE_END_BYTES;
    }
    return request->size;
}

bool redis_request_pass(struct redis *redis, const struct redis_request *request, bool drops)
{
    struct wire *wire = &redis->session.wire;
    bool goes_on = wire_pass(wire, request->size, drops);

    for (long left = request->unread, length = 0; goes_on && left > 0; left--) {
        size_t head = await_count(redis, 0, '$', &length);

        goes_on = head && wire_pass(wire, head + length + LINE_END_BYTES, drops);
    }
    return goes_on;
}
