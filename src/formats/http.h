/* Reads HTTP/1 messages from a socket, one after the other. */
#pragma once

#include <http_parser.h>

#include "base/text.h"

#define HTTP_BUFFER_BYTES (64 << 10)

struct http_message {
    struct text target;
    struct text headers; /* whole lines, but for those that concern only this hop */
    struct text framing; /* the line that says where the body ends, if any */
    struct text body;    /* as far as it was read and not taken, without its chunks' frames */
    bool is_chunked;
    bool expects_continue;
    bool keeps_alive;
    bool has_head;
    bool is_complete;

    bool answers_head; /* set before reading: the response to a HEAD has no body */
    bool drops_body;

    struct text field;
    struct text value;
    bool in_value;
};

struct http_reader {
    int socket;
    http_parser parser; /* has the method, the status and the version */
    struct http_message message;
    size_t start; /* of the bytes that were received but not parsed */
    size_t end;
    char buffer[HTTP_BUFFER_BYTES];
};

#define AUTO_HTTP CLEANUP(http_free)

/* Leaves the socket open. */
void http_free(struct http_reader *reader);
/* Forgets the last message, and expects the next. */
void http_begin(struct http_reader *reader, enum http_parser_type type);

/* Refills an empty buffer. Returns false at the end of the stream. */
bool http_receive(struct http_reader *reader);
/* Parses the buffer, at most to the end of the head or of the message. -EPROTO for no HTTP. */
MUST_CHECK int http_parse(struct http_reader *reader);

/* These wait. -EPIPE if the stream ends first, -EFBIG for a body of more than `limit` bytes. */
MUST_CHECK int http_read_head(struct http_reader *reader);
MUST_CHECK int http_read_body(struct http_reader *reader, size_t limit);

/* The value of the first header of this name, or "". The caller frees it. */
char *http_header(const struct http_message *message, const char *name);

/* Sends a first line, whole lines of headers, and a body with its length. */
MUST_CHECK int http_send(int socket, const char *first_line, const char *headers, const char *body,
                         size_t length);
