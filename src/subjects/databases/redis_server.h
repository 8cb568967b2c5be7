/* The server's side of a Redis session: following its answers, and asking it things. */
#pragma once

#include "subjects/databases/session.h"

/* No server has a command that starts so, and each says that in any state, with its name. */
#define REDIS_MARKER "liveguard-"

struct redis {
    struct session session;
    long number; /* of the current database */
    size_t open; /* the values that the current reply still lacks */
    bool is_push;
    bool is_behind; /* commands have gone on since we last caught up */
    bool seeks_marker;
    const char *words; /* that the client gets in its place, or NULL */
    bool is_asking;
    bool is_mute; /* it does not answer each command, or cannot be asked */
    bool is_in_transaction;
};

/* A line of the protocol. Returns its size with the end, 0 if that has not come, or -1. */
ssize_t redis_line(const struct side *side, size_t offset);
/* For a line that is a sign and a number. */
bool redis_number(const unsigned char *line, size_t size, long *number);

/* Ends the session with an error of our own. Returns false. */
bool redis_fail(struct redis *redis, const char *words);
bool redis_read_server(struct wire *wire);
/* Until all commands have their replies. With `words`, the client then gets that error. */
bool redis_catch_up(struct redis *redis, const char *words);
/* Runs a command, in words with spaces between them. Its values become the session's answer. */
bool redis_ask(struct redis *redis, const char *command);
/* Takes this for the current database, without telling the server. */
void redis_assume(struct redis *redis, long number);
bool redis_select(struct redis *redis, long number);

bool redis_inspect(struct session *session, const char *database, struct finding *finding);
bool redis_look_inside(struct session *session, const char *database, struct inside *inside);
bool redis_list(struct session *session, const char *database);
