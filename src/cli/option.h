/* A row in a verb's table of options. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/strlist.h"

enum cli_store {
    CLI_FLAG,
    CLI_TEXT,
    CLI_LIST, /* a switch adds "true" */
};

struct cli_option {
    const char *name;  /* without the dashes; NULL ends a table */
    const char *value; /* "FILE", "DIR", "a|b" and so on; NULL for a switch */
    const char *help;
    bool repeats;
    enum cli_store store;
    size_t offset;
};

/* Ends an option's row: where in the verb's struct it goes. The member's type says how. */
#define CLI_INTO(flags, member)                                                                    \
    _Generic(((struct flags *)0)->member, bool: CLI_FLAG, const char *: CLI_TEXT, struct strlist: CLI_LIST), \
        offsetof(struct flags, member)
