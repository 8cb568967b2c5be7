/* PostgreSQL's protocol, version 3: "Frontend/Backend Protocol" in its manual. */
#pragma once

#include "subjects/databases/session.h"

/* By the client's first bytes, for which it may wait. */
bool postgres_recognizes(struct wire *wire);

extern const struct protocol postgres_protocol;
