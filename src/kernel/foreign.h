/* Guards that a build with another layout attached. We can list and detach them, and no more. */
#pragma once

#include "base/error.h"
#include "base/json.h"

/* Their records, each with its "layout". Needs the lock. */
json_object *foreign_list(void);
int foreign_detach(json_object *record, struct error *error);
/* Removes the layouts that have no guard left. */
void foreign_sweep(void);
