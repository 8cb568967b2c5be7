/* What the kernel and the loader share about the database rule. */
#pragma once

enum lg_database_objection {
    LG_DATABASE_OPEN = 1,
    LG_DATABASE_DROP,
    LG_DATABASE_RENAME,
    LG_DATABASE_UNREADABLE, /* TLS, GSS, or bytes that are not in the sender's memory */
};
