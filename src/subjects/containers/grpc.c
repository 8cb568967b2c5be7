#include "subjects/containers/grpc.h"

#include <string.h>

#include "base/alloc.h"
#include "subjects/containers/url.h"

/* RFC 9113 has the frames, and RFC 7541 the form of a header. */
#define PREFACE "PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n"
#define FRAME_HEAD_BYTES 9
#define ERROR_CANCEL 8
#define STATUS_200 "\x88"
#define LENGTH_PREFIX_MAX 127

#define MESSAGE_HEAD_BYTES 5
#define PERMISSION_DENIED "7"
/* BuildKit takes no larger message. */
#define MESSAGE_BYTES_MAX (16 << 20)
/* Escaped, it still fits the smallest frame. */
#define REFUSAL_BYTES_MAX 4096

enum frame_type {
    FRAME_DATA = 0,
    FRAME_HEADERS = 1,
    FRAME_RESET = 3,
    FRAME_WINDOW_UPDATE = 8,
    FRAME_CONTINUATION = 9,
};

enum frame_flag {
    ENDS_STREAM = 1,
    ENDS_HEADERS = 4,
    IS_PADDED = 8,
};

struct frame {
    size_t length;
    enum frame_type type;
    unsigned flags;
    uint32_t stream;
    const char *payload;
};

static uint32_t number_at(const char *bytes, size_t count)
{
    uint32_t number = 0;

    for (size_t i = 0; i < count; i++)
        number = number << 8 | (unsigned char)bytes[i];
    return number;
}

static void add_number(struct text *out, size_t number, size_t count)
{
    while (count--)
        text_add_bytes(out, &(unsigned char){number >> 8 * count}, 1);
}

/* Returns false unless a whole frame starts at `*at`, which it then moves on. */
static bool next_frame(const struct text *bytes, size_t *at, struct frame *frame)
{
    const char *head = text_string(bytes) + *at;
    size_t left = bytes->length - *at;

    if (left < FRAME_HEAD_BYTES || left - FRAME_HEAD_BYTES < number_at(head, 3))
        return false;
    *frame = (struct frame){number_at(head, 3), number_at(head + 3, 1), number_at(head + 4, 1),
                            number_at(head + 5, 4), head + FRAME_HEAD_BYTES};
    *at += FRAME_HEAD_BYTES + frame->length;
    return true;
}

static void add_frame(struct text *out, struct frame frame)
{
    add_number(out, frame.length, 3);
    add_number(out, frame.type, 1);
    add_number(out, frame.flags, 1);
    add_number(out, frame.stream, 4);
    text_add_bytes(out, frame.payload, frame.length);
}

static void add_frame_of_number(struct text *out, enum frame_type type, uint32_t stream,
                                size_t number)
{
    AUTO_TEXT struct text payload = {0};

    add_number(&payload, number, 4);
    add_frame(out, (struct frame){payload.length, type, 0, stream, payload.data});
}

static void add_string(struct text *block, const char *string)
{
    size_t length = strlen(string);

    if (length >= LENGTH_PREFIX_MAX) {
        add_number(block, LENGTH_PREFIX_MAX, 1);
        for (length -= LENGTH_PREFIX_MAX; length >= 0x80; length >>= 7)
            add_number(block, length | 0x80, 1);
    }
    add_number(block, length, 1);
    text_add(block, string);
}

/* As a literal that enters no table. */
static void add_header(struct text *block, const char *name, const char *value)
{
    add_number(block, 0, 1);
    add_string(block, name);
    add_string(block, value);
}

/* The server gets a reset in place of the frame that would have completed the message. */
static void refuse(struct grpc *grpc, const struct frame *data, const char *words, struct text *up)
{
    AUTO_FREE char *start = xstrndup(words, REFUSAL_BYTES_MAX);
    AUTO_FREE char *escaped = url_encode(start);
    AUTO_TEXT struct text block = {0};

    text_add(&block, STATUS_200);
    add_header(&block, "content-type", "application/grpc");
    add_header(&block, "grpc-status", PERMISSION_DENIED);
    add_header(&block, "grpc-message", escaped);
    add_frame(&grpc->refusals,
              (struct frame){block.length, FRAME_HEADERS, ENDS_STREAM | ENDS_HEADERS, data->stream,
                             block.data});
    add_frame_of_number(&grpc->refusals, FRAME_WINDOW_UPDATE, 0, data->length);
    add_frame_of_number(up, FRAME_RESET, data->stream, ERROR_CANCEL);
}

static struct grpc_call *find_call(const struct grpc *grpc, uint32_t stream)
{
    for (size_t i = 0; i < grpc->call_count; i++)
        if (grpc->calls[i].stream == stream)
            return &grpc->calls[i];
    return NULL;
}

static void forget_call(struct grpc *grpc, struct grpc_call *call)
{
    grpc->message_bytes -= call->message.length;
    text_free(&call->message);
    *call = grpc->calls[--grpc->call_count];
}

/* Returns whether the call's first message is complete. */
static bool add_data(struct grpc *grpc, struct text *message, const struct frame *frame)
{
    bool is_padded = frame->flags & IS_PADDED && frame->length;
    size_t padding = is_padded ? 1 + number_at(frame->payload, 1) : 0;
    size_t count = padding < frame->length ? frame->length - padding : 0;

    text_add_bytes(message, frame->payload + is_padded, count);
    grpc->message_bytes += count;
    return message->length >= MESSAGE_HEAD_BYTES &&
           message->length - MESSAGE_HEAD_BYTES >= number_at(message->data + 1, 4);
}

static void pass_frame_up(struct grpc *grpc, const struct frame *frame, struct text *up)
{
    if (frame->type == FRAME_HEADERS && frame->stream > grpc->last_stream) {
        grpc->last_stream = frame->stream;
        *ARRAY_PUSH(grpc->calls, grpc->call_count) = (struct grpc_call){.stream = frame->stream};
    }

    struct grpc_call *call = find_call(grpc, frame->stream);
    bool is_complete = call && frame->type == FRAME_DATA && add_data(grpc, &call->message, frame);
    AUTO_FREE char *refusal =
        is_complete ? grpc->judge(grpc->context, call->message.data + MESSAGE_HEAD_BYTES,
                                  number_at(call->message.data + 1, 4))
                    : NULL;

    if (refusal)
        refuse(grpc, frame, refusal, up);
    else
        add_frame(up, *frame);
    if (is_complete || (call && (frame->type == FRAME_RESET || frame->flags & ENDS_STREAM)))
        forget_call(grpc, call);
}

static void move_text(struct text *from, struct text *to)
{
    text_add_bytes(to, text_string(from), from->length);
    text_consume(from, from->length);
}

bool grpc_pass_up(struct grpc *grpc, struct text *bytes)
{
    struct text *input = &grpc->from_client;
    struct frame frame;
    size_t at = 0;

    move_text(bytes, input);
    if (!grpc->has_preface && input->length >= strlen(PREFACE)) {
        if (!starts_with(input->data, PREFACE))
            return false;
        grpc->has_preface = true;
        text_add(bytes, PREFACE);
        at = strlen(PREFACE);
    }
    while (grpc->has_preface && next_frame(input, &at, &frame))
        pass_frame_up(grpc, &frame, bytes);
    text_consume(input, at);
    return grpc->message_bytes <= MESSAGE_BYTES_MAX;
}

/* Nothing may come before the server's first frame, or inside a block of headers. */
void grpc_pass_down(struct grpc *grpc, struct text *bytes)
{
    struct frame frame;
    size_t at = 0;

    move_text(bytes, &grpc->from_server);
    while (next_frame(&grpc->from_server, &at, &frame))
        grpc->may_interrupt_server =
            (frame.type != FRAME_HEADERS && frame.type != FRAME_CONTINUATION) ||
            frame.flags & ENDS_HEADERS;
    text_add_bytes(bytes, text_string(&grpc->from_server), at);
    text_consume(&grpc->from_server, at);
    if (grpc->may_interrupt_server)
        move_text(&grpc->refusals, bytes);
}

void grpc_free(struct grpc *grpc)
{
    while (grpc->call_count)
        forget_call(grpc, grpc->calls);
    free(grpc->calls);
    text_free(&grpc->from_client);
    text_free(&grpc->from_server);
    text_free(&grpc->refusals);
}
