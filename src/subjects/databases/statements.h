/* Judges SQL by the database that each statement is in, and by those that it names. */
#pragma once

#include "subjects/databases/session.h"
#include "subjects/databases/sql.h"

enum access {
    ACCESS_FULL,
    ACCESS_READ,
    ACCESS_NONE,
};

struct judgment {
    char *refusal;   /* our words, or NULL if all may go on. The caller frees it */
    bool runs_alone; /* the server must not be told to refuse changes: they were judged here */
    bool may_move;   /* to another database */
};

/* NULL is no database, in which nothing can be changed. It may ask the server. */
enum access access_to(struct session *session, const char *database);
/* Whether the server should be told to refuse changes in the current database. */
bool needs_read_only(struct session *session);
/* It may write into the text, which must stay where it is while the server is asked. */
struct judgment statements_judge(struct session *session, struct sql_words words);
