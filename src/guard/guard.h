/* A guard's life. Everything here needs the lock, and can be interrupted at any step. */
#pragma once

#include "events/summary.h"
#include "kernel/enforcer.h"
#include "sys/rights.h"

/* The capabilities that draining, sweeping and ending take. Making a guard takes more. */
uint64_t guards_upkeep_rights(void);

/* Opens the enforcer, drains the rings, and clears up after crashes and finished jobs. */
MUST_CHECK int guards_open(struct enforcer *enforcer, bool create, struct error *error);
/* The same in an errand, for a caller that does not have the lock and wants no more. */
MUST_CHECK int guards_tidy(struct error *error);

bool guard_is_live(struct guard guard);
/* A live guard of this name and, unless that is 0, this id. Its slot is NULL if there is none. */
struct guard guard_find(const struct enforcer *enforcer, const char *name, __u32 id);
/* Fails, and names the pin, if someone has removed one that the guard depends on. */
MUST_CHECK int guard_check(struct guard guard, struct error *error);
struct counters guard_counters(struct guard guard);

/* Stops enforcing, logs what is left and frees the slot. `counters` may be NULL. */
MUST_CHECK int guard_end(struct enforcer *enforcer, struct guard guard, struct counters *counters,
                         struct error *error);

/* What a job has left behind. */
struct leftover_count {
    size_t found;
    size_t left; /* kept, or not removable */
};
