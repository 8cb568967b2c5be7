/* Removes a job's temporary directory, as the job's user and never under the lock. */
#pragma once

#include "kernel/enforcer.h"
#include "spec/spec.h"

/* Waits until it is gone, and gives the size of what it held. Call it without the lock. */
MUST_CHECK int guard_remove_temp(const struct spec *spec, uint64_t *bytes, struct error *error);

/* For one who has the lock: starts the removal, and gives it a moment once the lock is released. */
MUST_CHECK int guard_remove_temp_later(struct enforcer *enforcer, const struct spec *spec,
                                       struct error *error);
