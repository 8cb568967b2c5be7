/*
 * Watches gRPC on its way, and can fail a call in the server's place. It cuts HTTP/2 into frames
 * and reads only those with data, so it shares no state of compression with either side. nghttp2
 * cannot do that: it is always one end of a session.
 */
#pragma once

#include "base/text.h"

struct grpc_call {
    uint32_t stream;
    struct text message; /* its first one, as far as it has come */
};

struct grpc {
    /* Gets the first message of each call. Returns the words of a refusal, to be freed, or NULL. */
    char *(*judge)(void *context, const char *message, size_t length);
    void *context;

    struct text from_client; /* less than a frame, as is the next */
    struct text from_server;
    struct text refusals; /* frames for the client */
    bool has_preface;
    bool may_interrupt_server;
    uint32_t last_stream;
    struct grpc_call *calls;
    size_t call_count;
    size_t message_bytes;
};

void grpc_free(struct grpc *grpc);

/* These replace the bytes that have come with those that go on. False if it cannot follow. */
bool grpc_pass_up(struct grpc *grpc, struct text *bytes);
void grpc_pass_down(struct grpc *grpc, struct text *bytes);
