#include "formats/http.h"

#include <string.h>
#include <sys/socket.h>

#include "base/alloc.h"
#include "base/file.h"

/* As much as the engines take. Build arguments and registry credentials travel in the head. */
#define HEAD_BYTES_MAX (1 << 20)

static struct http_message *message_of(const http_parser *parser)
{
    return parser->data;
}

static void end_header(struct http_message *message)
{
    const char *field = text_string(&message->field);
    bool is_encoding = strcasecmp(field, "Transfer-Encoding") == 0;
    bool frames = is_encoding || strcasecmp(field, "Content-Length") == 0;

    message->is_chunked |= is_encoding;
    if (strcasecmp(field, "Expect") == 0)
        message->expects_continue = true;
    else if (*field && strcasecmp(field, "Connection") != 0 && !message->has_head)
        text_addf(frames ? &message->framing : &message->headers, "%s: %s\r\n", field,
                  text_string(&message->value));
    text_free(&message->field);
    text_free(&message->value);
}

static int on_url(http_parser *parser, const char *bytes, size_t count)
{
    text_add_bytes(&message_of(parser)->target, bytes, count);
    return 0;
}

static int on_field(http_parser *parser, const char *bytes, size_t count)
{
    struct http_message *message = message_of(parser);

    if (message->in_value)
        end_header(message);
    message->in_value = false;
    text_add_bytes(&message->field, bytes, count);
    return 0;
}

static int on_value(http_parser *parser, const char *bytes, size_t count)
{
    message_of(parser)->in_value = true;
    text_add_bytes(&message_of(parser)->value, bytes, count);
    return 0;
}

static int on_head(http_parser *parser)
{
    struct http_message *message = message_of(parser);

    end_header(message);
    message->has_head = true;
    message->keeps_alive = http_should_keep_alive(parser);
    http_parser_pause(parser, true);
    return message->answers_head;
}

static int on_body(http_parser *parser, const char *bytes, size_t count)
{
    if (!message_of(parser)->drops_body)
        text_add_bytes(&message_of(parser)->body, bytes, count);
    return 0;
}

static int on_end(http_parser *parser)
{
    message_of(parser)->is_complete = true;
    /* Only now does the parser know that the answer to a HEAD needs no length. */
    message_of(parser)->keeps_alive = http_should_keep_alive(parser);
    http_parser_pause(parser, true);
    return 0;
}

void http_free(struct http_reader *reader)
{
    struct http_message *message = &reader->message;

    text_free(&message->target);
    text_free(&message->headers);
    text_free(&message->framing);
    text_free(&message->body);
    text_free(&message->field);
    text_free(&message->value);
    *message = (struct http_message){0};
}

void http_begin(struct http_reader *reader, enum http_parser_type type)
{
    http_free(reader);
    http_parser_set_max_header_size(HEAD_BYTES_MAX);
    http_parser_init(&reader->parser, type);
    reader->parser.data = &reader->message;
}

bool http_receive(struct http_reader *reader)
{
    if (reader->start < reader->end)
        return true;

    ssize_t count =
        TEMP_FAILURE_RETRY(recv(reader->socket, reader->buffer, sizeof(reader->buffer), 0));

    reader->start = 0;
    reader->end = count > 0 ? count : 0;
    return count > 0;
}

int http_parse(struct http_reader *reader)
{
    static const http_parser_settings settings = {
        .on_url = on_url,
        .on_header_field = on_field,
        .on_header_value = on_value,
        .on_headers_complete = on_head,
        .on_body = on_body,
        .on_message_complete = on_end,
    };

    reader->start += http_parser_execute(&reader->parser, &settings, reader->buffer + reader->start,
                                         reader->end - reader->start);
    if (reader->parser.http_errno == HPE_PAUSED)
        http_parser_pause(&reader->parser, false);
    return reader->parser.http_errno == HPE_OK ? 0 : -EPROTO;
}

static int read_until(struct http_reader *reader, const bool *is_done, size_t limit)
{
    int r = 0;

    while (r == 0 && !*is_done) {
        r = http_receive(reader) ? http_parse(reader) : -EPIPE;
        if (reader->message.body.length > limit)
            return -EFBIG;
    }
    return r;
}

int http_read_head(struct http_reader *reader)
{
    return read_until(reader, &reader->message.has_head, 0);
}

int http_read_body(struct http_reader *reader, size_t limit)
{
    return read_until(reader, &reader->message.is_complete, limit);
}

char *http_header(const struct http_message *message, const char *name)
{
    AUTO_FREE char *lines = xasprintf("\n%s", text_string(&message->headers));
    AUTO_FREE char *start = xasprintf("\n%s: ", name);
    const char *line = strcasestr(lines, start), *value = line ? line + strlen(start) : "";

    return xstrndup(value, strcspn(value, "\r"));
}

int http_send(int socket, const char *first_line, const char *headers, const char *body,
              size_t length)
{
    AUTO_TEXT struct text bytes = {0};

    text_addf(&bytes, "%s\r\n%sContent-Length: %zu\r\n\r\n", first_line, headers, length);
    text_add_bytes(&bytes, body, length);
    return file_write_all(socket, bytes.data, bytes.length);
}
