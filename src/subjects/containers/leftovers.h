/* The containers, networks and volumes that a job leaves behind. */
#pragma once

#include "base/json.h"
#include "spec/spec.h"

/*
 * Adds {object, name, removed} to `found` for each, and removes them unless they are kept. Call it
 * as the job's user, in a process of its own: it gives up root.
 */
MUST_CHECK int leftovers_settle(const struct spec *spec, bool keep, json_object *found,
                                struct error *error);
