/*
 * Moves bytes between a client and its server, in bounded memory. A protocol reads the client in
 * straight-line code, which blocks in these functions, and the server in a function that they call.
 */
#pragma once

#include "base/text.h"

struct side {
    int fd;
    struct text in;
    size_t taken; /* of `in` */
    struct text out;
    uint32_t wish;  /* of the watcher */
    bool has_ended; /* it will send no more */
    bool is_deaf;   /* it can be sent no more */
};

struct wire {
    struct side client;
    struct side server;
    int watcher;
    /* Takes the start of one message. Returns false if too little of it has come. Or NULL. */
    bool (*read_server)(struct wire *wire);
    size_t passing; /* the server's bytes that are still to go on, or to be dropped */
    bool drops;
    bool is_broken;
    int64_t deadline; /* on clock_ms(), or 0 */
};

static inline unsigned char *side_bytes(const struct side *side)
{
    return (unsigned char *)side->in.data + side->taken;
}

static inline size_t side_count(const struct side *side)
{
    return side->in.length - side->taken;
}

/* Each of these returns false once the connection can go no further. */

/* Makes some progress. Only with `reads_client` does it read from there. */
bool wire_pump(struct wire *wire, bool reads_client);
/* Until the client's side has this many bytes. Pointers into it do not outlast the call. */
bool wire_need(struct wire *wire, size_t count);
/* Sends the client's next bytes on as they come, or drops them. */
bool wire_pass(struct wire *wire, size_t count, bool drops);

/* For read_server(): the same with the server's. */
void wire_pass_answer(struct wire *wire, size_t count, bool drops);
/* Passes all on unread, until either side ends. */
void wire_pipe(struct wire *wire);
/* Tells the server that the client is done, and gives the client what is still to come. */
void wire_finish(struct wire *wire);
/* Gives the client what waits for it, and nothing more. */
void wire_break(struct wire *wire);

/* The sockets stay the caller's. */
struct wire wire_open(int client, int server);
void wire_free(struct wire *wire);
