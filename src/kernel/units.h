/* A guard's protected units. */
#pragma once

#include "base/strlist.h"
#include "kernel/engine.h"

/*
 * Makes these the guard's only protected units, with no moment in which one that stays is missing.
 * Each is a full name, or a glob as fnmatch(3) reads it with FNM_NOESCAPE.
 */
MUST_CHECK int units_install(const struct engine *engine, struct lg_guard *guard,
                             const struct strlist *units, struct error *error);
