/* Compiles a list of globs into the table of match/names.h. */
#pragma once

#include "policy/policy.h"

/* The caller frees `table->words`, also after a failure. */
MUST_CHECK int names_compile(const struct strlist *globs, bool ignore_case,
                             struct policy_table *table, struct error *error);

/*
 * The same for paths, which are read with a NUL for each slash. A star stays within one name, which
 * keeps the table small, and a match holds for all below it.
 */
MUST_CHECK int names_compile_paths(const struct strlist *globs, struct policy_table *table,
                                   struct error *error);
