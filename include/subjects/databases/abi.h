/* What the kernel and the loader share about the database rule. */
#pragma once

#include "subjects/table.h"

enum lg_database_objection {
    LG_DATABASE_OPEN = 1,
    LG_DATABASE_DROP,
    LG_DATABASE_RENAME,
    LG_DATABASE_UNREADABLE, /* TLS, GSS, or bytes that are not in the sender's memory */
    LG_DATABASE_CHANGE,
    LG_DATABASE_SERVER,   /* the event's database is the command */
    LG_DATABASE_INSISTS,  /* these two are remarks: a client left when it got no TLS */
    LG_DATABASE_UNJUDGED, /* the rule would refuse nothing, so a client was given TLS */
};

enum lg_databases_mark_kind {
    LG_MARK_ANY_DATABASE =
        LG_MARKS_OF_DATABASES, /* 0 -> true: the rule is off, so the servers are open */
    LG_MARK_DATABASE_SERVER,   /* a port, or the name of a program */
};
