/*
 * The list of the pins that an enforcer had when it was proven. A link goes with its pin, and a
 * later load would make a map anew that has lost its own, so an enforcer that lacks any of them is
 * damaged.
 */
#pragma once

#include "base/error.h"

/* Adds the pins that the build has now. Needs the lock. */
MUST_CHECK int roster_update(const char *build, struct error *error);
/* Lists just those. */
MUST_CHECK int roster_renew(const char *build, struct error *error);
/* -ENOENT, and the error names it, if a pin is gone. -ENODATA if the build has no roster. */
MUST_CHECK int roster_check(const char *build, struct error *error);
