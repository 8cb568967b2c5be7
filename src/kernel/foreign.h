/* Guards that a build with another layout attached. We can list and detach them, and no more. */
#pragma once

#include <linux/types.h>

#include "base/error.h"
#include "base/json.h"

/* Adds their records, each with its "layout". All of this needs the lock. */
MUST_CHECK int foreign_list(json_object *records, struct error *error);
MUST_CHECK int foreign_detach(const char *layout, const char *name, __u32 slot,
                              struct error *error);
/* Removes the layouts that have no guard left. */
MUST_CHECK int foreign_sweep(struct error *error);
