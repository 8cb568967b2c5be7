/* What the kernel and the loader share about the database rule. */
#pragma once

#include "subjects/table.h"

enum lg_database_objection {
    LG_DATABASE_OPEN = 1,
    LG_DATABASE_DROP,
    LG_DATABASE_RENAME,
    LG_DATABASE_UNREADABLE, /* TLS, GSS, or bytes that are not in the sender's memory */
};

enum lg_databases_mark_kind {
    LG_MARK_ANY_DATABASE =
        LG_MARKS_OF_DATABASES, /* 0 -> true: the rule is off, so PostgreSQL is open */
};
