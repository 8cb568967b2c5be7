/*
 * Whose a database is. One that was empty is the job's while the job is in it. On leaving, we note
 * what it holds, and it is the next job's too if it then holds nothing else.
 */
#pragma once

#include "subjects/databases/session.h"

enum standing {
    STANDING_OWN,
    STANDING_MISSING,
    STANDING_OTHER,
};

/* Whether databases.allow has it. */
bool claims_allow(const struct spec *spec, const char *database);
/* It may ask the server. What it finds to be the job's stays so until the session leaves. */
enum standing claims_standing(struct session *session, const char *database);
/* The same before it is created, dropped or renamed; `creates` one that is missing. */
enum standing claims_expect(struct session *session, const char *database, bool creates);
bool claims_are_expected(const struct session *session);
/* Once those statements have run: asks what has become of them. */
void claims_review(struct session *session);
/* `can_ask` if the client has gone and the session stands between statements. */
void claims_leave(struct session *session, bool can_ask);
