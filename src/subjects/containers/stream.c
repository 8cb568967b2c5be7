#include "subjects/containers/stream.h"

#include <poll.h>
#include <sys/socket.h>

/* One direction. It reads only when all that it has read is sent. */
struct flow {
    struct call *call;
    struct http_reader *from;
    int to;
    struct text pending;
    bool has_ended;
};

static void flow_free(struct flow *flow)
{
    text_free(&flow->pending);
}

static bool has_more_of_message(const struct http_reader *reader)
{
    return reader->start < reader->end && !reader->message.is_complete;
}

static bool sift(const struct flow *flow, enum sieve_part part, struct text *bytes)
{
    return !flow->call->sieve || flow->call->sieve->pass(flow->call, part, bytes);
}

/* The body is framed anew, so that the engine cannot see it end elsewhere than we do. */
static int take_request(struct flow *flow)
{
    struct http_message *request = &flow->from->message;

    while (has_more_of_message(flow->from)) {
        if (http_parse(flow->from) < 0 ||
            !sift(flow, request->is_complete ? SIEVE_END_OF_BODY : SIEVE_BODY, &request->body))
            return -EPROTO;

        bool is_chunk = request->is_chunked && request->body.length;

        if (is_chunk)
            text_addf(&flow->pending, "%zx\r\n", request->body.length);
        text_add_bytes(&flow->pending, text_string(&request->body), request->body.length);
        text_add(&flow->pending, is_chunk ? "\r\n" : "");
        text_add(&flow->pending, request->is_chunked && request->is_complete ? "0\r\n\r\n" : "");
        text_consume(&request->body, request->body.length);
    }
    return 0;
}

/* The response goes on as it came: some clients take each chunk for one record. */
static int take_response(struct flow *flow)
{
    size_t start = flow->from->start;

    while (has_more_of_message(flow->from))
        if (http_parse(flow->from) < 0)
            return -EPROTO;
    text_add_bytes(&flow->pending, flow->from->buffer + start, flow->from->start - start);
    return 0;
}

static bool take_raw(struct flow *flow, enum sieve_part part)
{
    struct http_reader *from = flow->from;
    AUTO_TEXT struct text bytes = {0};

    text_add_bytes(&bytes, from->buffer + from->start, from->end - from->start);
    from->start = from->end;
    if (!sift(flow, part, &bytes))
        return false;
    text_add_bytes(&flow->pending, bytes.data, bytes.length);
    return true;
}

/* A client that does not ask for an upgrade gets a response without an end instead. */
static bool has_hijacked(const struct http_reader *engine)
{
    const struct http_message *response = &engine->message;

    return response->has_head && (engine->parser.status_code == HTTP_STATUS_SWITCHING_PROTOCOLS ||
                                  (!response->framing.length && !response->is_complete));
}

static short wants_input(const struct flow *flow, bool is_raw)
{
    return !flow->pending.length && !flow->has_ended && (is_raw || !flow->from->message.is_complete)
               ? POLLIN
               : 0;
}

static short wants_output(const struct flow *flow)
{
    return flow->pending.length ? POLLOUT : 0;
}

/* Returns false if the receiver has gone. */
static bool advance(struct flow *flow, const struct pollfd *from, const struct pollfd *to)
{
    if (from->events & POLLIN && from->revents & ~POLLOUT)
        flow->has_ended = !http_receive(flow->from);
    if (!(to->events & POLLOUT && to->revents & ~POLLIN))
        return true;

    ssize_t sent = send(flow->to, flow->pending.data, flow->pending.length, MSG_DONTWAIT);
    bool is_gone = sent < 0 && errno != EAGAIN;

    text_consume(&flow->pending, is_gone ? flow->pending.length : sent < 0 ? 0 : (size_t)sent);
    return !is_gone;
}

/* Returns false if the client has gone. An engine that stops reading may still answer. */
static bool move_bytes(struct flow *up, struct flow *down, bool is_raw)
{
    struct pollfd ends[] = {
        {down->to, (short)(wants_input(up, is_raw) | wants_output(down)), 0},
        {up->to, (short)(wants_input(down, is_raw) | wants_output(up)), 0},
    };
    struct pollfd *client = &ends[0], *engine = &ends[1];

    /* A hang-up always wakes poll(), but matters only once the last bytes are through. */
    if (!client->events && up->pending.length)
        client->fd = -1;
    if (!engine->events)
        engine->fd = -1;
    if (TEMP_FAILURE_RETRY(poll(ends, ARRAY_SIZE(ends), -1)) < 0 ||
        (!client->events && client->revents))
        return false;
    advance(up, client, engine);
    return advance(down, engine, client);
}

bool stream_exchange(struct http_reader *client, struct call *call, bool may_hijack)
{
    struct http_reader *engine = call->engine;
    CLEANUP(flow_free) struct flow up = {call, client, .to = engine->socket};
    CLEANUP(flow_free) struct flow down = {call, engine, .to = client->socket};

    http_begin(engine, HTTP_RESPONSE);
    engine->message.answers_head = client->parser.method == HTTP_HEAD;
    engine->message.drops_body = true;
    while (take_request(&up) == 0 && take_response(&down) == 0) {
        bool is_raw = may_hijack && has_hijacked(engine);

        /* In this order, since a sieve may answer the client itself. */
        if (is_raw && ((client->message.is_complete && !take_raw(&up, SIEVE_RAW_UP)) ||
                       !take_raw(&down, SIEVE_RAW_DOWN)))
            break;
        if (up.has_ended && !up.pending.length)
            shutdown(engine->socket, SHUT_WR);
        if (!down.pending.length && !wants_input(&down, is_raw))
            return !has_hijacked(engine) && !down.has_ended && engine->message.keeps_alive &&
                   client->message.is_complete && !up.pending.length;
        if (!move_bytes(&up, &down, is_raw))
            break;
    }
    return false;
}
