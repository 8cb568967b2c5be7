/* Compiles a policy's list of names into the table of match/names.h. */
#pragma once

#include "match/words.h"
#include "policy/policy.h"

/*
 * A name is read with a NUL for each of the setting's separators: a star stays between two, and a
 * match holds for all that follows one. The caller frees `table->words`, also after a failure.
 */
MUST_CHECK int names_compile(const struct setting *setting, const struct strlist *entries,
                             struct policy_table *table, struct error *error);
/* A guard adds exact names to such lists later, so their tables are made again on the way in. */
MUST_CHECK int names_check(const struct setting *setting, const struct values *values,
                           struct error *error);
/* Whether a guard could hold all of the policy's lists. */
MUST_CHECK int policy_check(const struct policy *policy, struct error *error);
