/* Compiles a list of globs into the table of match/names.h. */
#pragma once

#include "policy/policy.h"

/* The caller frees `table->words`, also after a failure. */
MUST_CHECK int names_compile(const struct strlist *globs, bool ignore_case,
                             struct policy_table *table, struct error *error);
