/* The server's side of a PostgreSQL session: following its answers, and asking it things. */
#pragma once

#include <arpa/inet.h>
#include <string.h>

#include "subjects/databases/session.h"

#define PG_HEAD_BYTES 5
#define PG_NOT_PERMITTED "42501"
/* We send this in place of a refused statement, and put our words in place of the server's error.
 */
#define PG_REFUSED "liveguard_refused"

struct postgres {
    struct session session;
    struct text refusal; /* the last, as the body of an error */
    size_t awaited;      /* how often the server has yet to say that it is ready */
    char status;         /* as it last said: I, T or E */
    bool is_unsynced;    /* the client has begun a batch */
    bool is_simple;      /* its last statement came as a Query */
    bool is_copying;     /* the server takes rows, and ignores Sync */
    bool escapes;
    bool is_asking; /* the answers are ours */
    bool hides_ready;
    bool is_wrapped;  /* in a read-only transaction that we began */
    bool was_adopted; /* the client has since begun one too */
    bool is_read_only;
};

static inline uint32_t pg_number(const unsigned char *bytes)
{
    uint32_t number;

    memcpy(&number, bytes, sizeof(number));
    return ntohl(number);
}

void pg_add_message(struct text *out, char type, const void *body, size_t size);
/* Ends the session with an error of our own. Returns false. */
bool pg_fail(struct postgres *pg, const char *code, const char *words);
/* What the client gets when the server fails on the stand-in: an interruption, or else `words`. */
void pg_set_refusal(struct postgres *pg, const char *words);

bool pg_read_server(struct wire *wire);
bool pg_await_ready(struct postgres *pg);
/* Runs statements, up to a NULL, for the session's answer. `parameter` is the last's, or NULL. */
bool pg_ask(struct postgres *pg, const char *const *statements, const char *parameter);
#define PG_ASK(pg, parameter, ...) pg_ask(pg, (const char *const[]){__VA_ARGS__, NULL}, parameter)

bool pg_inspect(struct session *session, const char *database, struct finding *finding);
bool pg_look_inside(struct session *session, const char *database, struct inside *inside);
bool pg_list(struct session *session, const char *database);
