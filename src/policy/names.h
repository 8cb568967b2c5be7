/* Compiles a policy's list of names into the table of match/names.h. */
#pragma once

#include "layout.h"
#include "policy/policy.h"

/*
 * `entries` are those of protect.units, databases.allow or connect.allow, as `kind` says. A
 * socket's path is read with a NUL for each slash: a star stays within one name, and a match holds
 * for all below it. The caller frees `table->words`, also after a failure.
 */
MUST_CHECK int names_compile(enum lg_table kind, const struct strlist *entries,
                             struct policy_table *table, struct error *error);
