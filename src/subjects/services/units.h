/* Protected units, each a name or a glob, and the cgroups that they stand for. */
#pragma once

#include "spec/spec.h"

/* Checks a unit's name or glob, and returns it with its suffix, ".service" if it has none. */
MUST_CHECK int units_full_name(const char *name, char **unit, struct error *error);

/* Both also take the unit that an alias stands for. */
void units_add(struct strlist *units, const char *unit);
bool units_remove(struct strlist *units, const char *unit);

/* The one whose cgroup is this cgroup, or holds it. NULL if there is none. */
const char *units_around(const struct strlist *units, const char *cgroup);
/* Refuses a unit around the job. */
MUST_CHECK int units_check(const struct strlist *units, const char *cgroup, struct error *error);

/* Warns of each that has no process now: it may be misspelt, or a mere front for instances. */
void units_warn_of_idle(const struct strlist *units);
