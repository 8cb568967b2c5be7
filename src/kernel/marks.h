/* Fills and clears a guard's entries in the shared hash maps. */
#pragma once

#include <stddef.h>

#include "base/strlist.h"
#include "kernel/enforcer.h"
#include "kernel/mark.h"
#include "policy/setting.h"
#include "spec/hashes.h"

#define AUTO_MARKS CLEANUP(marks_free)

void marks_free(struct marks *marks);
/* Orders two marks, for qsort and bsearch. */
int marks_compare_keys(const void *a, const void *b);
MUST_CHECK int marks_set(const struct enforcer *enforcer, struct mark mark, struct error *error);
/* Adds the guard's marks to `marks`. */
MUST_CHECK int marks_list(struct guard guard, struct marks *marks, struct error *error);

/*
 * Sets `wanted`, which it sorts, and then deletes the guard's other marks of the kinds that `goes`
 * picks, or of all kinds for NULL. So there is no moment in which one that stays is missing.
 */
MUST_CHECK int marks_replace(struct guard guard, struct marks *wanted, bool (*goes)(__u32 kind),
                             struct error *error);

MUST_CHECK int marks_set_table(const struct enforcer *enforcer, const struct lg_guard *guard,
                               __u16 table, const void *words, size_t count, struct error *error);
/* Fills the setting's table that is not in use, and then turns the hooks to it. */
MUST_CHECK int marks_set_names(struct guard guard, const struct setting *setting,
                               const struct values *values, struct error *error);

MUST_CHECK int marks_protect_pid(const struct enforcer *enforcer, struct lg_pid_key key,
                                 struct error *error);
void marks_unprotect_pid(const struct enforcer *enforcer, struct lg_pid_key key);
bool marks_pid_protected(const struct enforcer *enforcer, struct lg_pid_key key);
/* Every guard's protected PIDs. The caller frees them. */
MUST_CHECK int marks_protected_pids(const struct enforcer *enforcer, struct lg_pid_key **keys,
                                    size_t *count, struct error *error);

/* Removes all of the guard's marks, PIDs and tables. */
MUST_CHECK int marks_clear(struct guard guard, struct error *error);
