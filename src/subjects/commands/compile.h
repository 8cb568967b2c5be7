/* Turns a policy's globs into the tables of match/layout.h and match/env.h. */
#pragma once

#include "match/words.h"
#include "subjects/commands/book.h"

struct policy_tables {
    struct policy_table commands;
    struct policy_table env;
};

MUST_CHECK int policy_compile(const struct policy *policy, struct policy_tables *tables,
                              struct error *error);
void policy_tables_free(struct policy_tables *tables);

/* Whether a strip or session glob matches the name in a NAME=VALUE string. */
bool policy_strips(const struct policy_tables *tables, const char *variable);
