/* One connection of the job to a database server, and what all protocols do with it alike. */
#pragma once

#include "subjects/databases/abi.h"
#include "subjects/databases/wire.h"
#include "subjects/network/network.h"

/* A statement is judged whole, so it is held in memory. */
#define STATEMENT_MEBIBYTES_MAX 128
#define STATEMENT_BYTES_MAX ((size_t)STATEMENT_MEBIBYTES_MAX << 20)
#define ANSWER_BYTES_MAX ((size_t)16 << 20)

#define TOO_LONG "liveguard: cannot judge a statement of more than 128 MiB"
#define CLIENT_MALFORMED "liveguard: cannot read this request"
#define SERVER_MALFORMED "liveguard: cannot read the server's answer"

struct session;

/* What the server says of one database. */
struct finding {
    __u64 server; /* tells it from the other servers, also after a restart */
    __u64 birth;  /* tells it from an earlier one of its name, or 0 */
    bool exists;
    bool is_visible; /* the session can look into it */
};

struct inside {
    bool is_empty;
    bool is_used; /* by a client that is not the job's */
};

struct protocol {
    const char *name;
    const char *maintenance; /* the databases to which clients connect to create their own */
    /* A pooler keeps the job's own connections open, and they would count as use. */
    bool has_poolers;
    size_t session_size;
    void (*serve)(struct session *session);
    void (*release)(struct session *session); /* or NULL */
    /* These ask on the client's own session, and return whether they got an answer. */
    bool (*inspect)(struct session *session, const char *database, struct finding *finding);
    /* It costs a fresh session more than its login did, so it waits until it is needed. */
    bool (*look_inside)(struct session *session, const char *database, struct inside *inside);
    /* Leaves a text for each thing in the database as the session's answer. */
    bool (*list)(struct session *session, const char *database);
};

/* It is the first member of each protocol's own. */
struct session {
    struct wire wire; /* first, for read_server() */
    const struct protocol *protocol;
    const struct relay *relay;
    struct detour detour;
    int64_t began;
    char *database;        /* the current one, or NULL */
    struct strlist others; /* the databases that were found not to be the job's */
    char *last_allowed;    /* by its name */
    struct hold *holds;
    bool was_let_in; /* to one of the others, by an audit or a waiver */

    /* To a question of our own. */
    struct strlist answer;
    size_t answer_bytes;
    bool has_failed;
    bool was_interrupted;
    /*
     * The error with which the server broke off a question, as after a cancel. It was meant for the
     * client's request, so it answers that, and each request begins without.
     */
    struct text interruption;

    /* Under the lock of peers.h. */
    struct session *next;
    int64_t number;
};

/* Returns the words for the client if the guard refuses this, or NULL. The caller frees them. */
char *session_object(struct session *session, enum lg_database_objection objection,
                     const char *name);
/* Whether the guard would only log what breaks the rule. */
bool session_is_lenient(const struct session *session);
/* Logs it, once in the relay's life. */
void session_remark(const struct session *session, enum lg_database_objection remark);
/* For a protocol that we do not read: the server is open or closed as a whole. */
void session_pipe(struct session *session, enum lg_rule rule, __u32 detail);

/* The server did not get to answer for this request, so no database was found to be another's. */
bool session_is_in_doubt(const struct session *session);
void session_interrupt(struct session *session, const void *error, size_t size);
/* Counts `tries` of the last question. */
bool session_asks_again(const struct session *session, int *tries);

void session_begin_answer(struct session *session);
void session_add_answer(struct session *session, const void *bytes, size_t count);
/* "" if the answer is shorter. */
const char *session_answer(const struct session *session, size_t index);
