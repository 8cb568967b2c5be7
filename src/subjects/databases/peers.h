/* The job's open sessions, so that none of them is taken for someone else's use of a database. */
#pragma once

#include "subjects/databases/session.h"

/* Of those with one protocol. */
struct peers {
    int64_t first_began;
    int64_t lowest_number;
    size_t count;
};

void peers_add(struct session *session);
void peers_remove(struct session *session);
/* As the server numbers its connections. */
void peers_set_number(struct session *session, int64_t number);
struct peers peers_of(const struct session *session);
