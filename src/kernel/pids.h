/* The processes that a guard protects. */
#pragma once

#include "base/strlist.h"
#include "kernel/census.h"

/* A thread's id stands for its process. NULL, with the error set, if there is none. */
const struct lg_census_row *pids_find(const struct census *census, pid_t pid, struct error *error);

MUST_CHECK int pids_protect(struct guard guard, const struct census *census, pid_t pid,
                            struct error *error);
void pids_unprotect(struct guard guard, const struct lg_census_row *row);
bool pids_protected(struct guard guard, const struct lg_census_row *row);
/* Frees the entries of protected processes that have ended. */
MUST_CHECK int pids_forget_dead(const struct enforcer *enforcer, const struct census *census,
                                struct error *error);
