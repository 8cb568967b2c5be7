/* Says what statements do to databases, from their keywords. It is no parser. */
#pragma once

#include "subjects/databases/sql_words.h"

enum sql_deed {
    SQL_READS,
    SQL_CHANGES, /* the named database, or else the current one */
    SQL_ENDS_TRANSACTION,
    SQL_LIFTS_READ_ONLY,
    SQL_ASKS_TO_WRITE, /* as READ WRITE does; `word` is the second of those */
    SQL_RUNS_ALONE,    /* it changes nothing, but cannot run inside a transaction */
    SQL_USES,
    SQL_CREATES,
    SQL_DROPS,
    SQL_RENAMES,
    SQL_ALTERS,
    SQL_REACHES_SERVER, /* the name is that of the command */
};

struct sql_act {
    enum sql_deed deed;
    const char *name;
    struct sql_word word;
};

/* Each statement gives at least one act. It stops when `take` returns false. */
void sql_read(struct sql_words words, bool (*take)(void *context, struct sql_act act),
              void *context);
