/* Compiles a list of globs into the table of match/names.h. */
#pragma once

#include "policy/policy.h"

/*
 * Paths are read with a NUL for each slash. A star stays within one name, which keeps the table
 * small, and a match holds for all below it. The caller frees `table->words`, also after a failure.
 */
MUST_CHECK int names_compile(const struct strlist *globs, bool are_paths,
                             struct policy_table *table, struct error *error);
