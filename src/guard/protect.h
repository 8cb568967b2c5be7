/* What a guard protects: set at attach, and changed while it runs. */
#pragma once

#include "base/json.h"
#include "kernel/census.h"

const struct lg_census_row *protect_find_process(const struct census *census, pid_t pid,
                                                 struct error *error);
int protect_pid(const struct engine *engine, struct lg_guard *guard, const struct census *census,
                pid_t pid, struct error *error);
void unprotect_pid(const struct engine *engine, const struct lg_guard *guard,
                   const struct lg_census_row *row);
/* Whether the guard protects the process: by its PID or, given the record, by its unit. */
bool protect_covers(const struct engine *engine, const struct lg_guard *guard, json_object *record,
                    const struct lg_census_row *row);
/* Frees the entries of protected processes that have ended. */
void protect_forget_dead(const struct engine *engine, const struct census *census);

/* Adds the unit that each alias in the record stands for, and refuses a unit around the job. */
int protect_check_units(json_object *record, struct error *error);
/* The unit that an alias stands for, or a copy of the name. */
char *protect_real_unit(const char *unit);
void unprotect_unit(const struct engine *engine, const struct lg_guard *guard, const char *unit);

/* Brings the kernel's units, paths, checkouts and rules in line with the record. */
int protect_apply(const struct engine *engine, struct lg_guard *guard, json_object *record,
                  struct error *error);
