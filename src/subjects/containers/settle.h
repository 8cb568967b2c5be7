/* Logs what a job left in its container engine as orphans, and has it removed. */
#pragma once

#include "guard/guard.h"
#include "kernel/enforcer.h"
#include "spec/spec.h"

/* Adds to `count`. It takes the lock, but never while it waits for the engine. */
MUST_CHECK int containers_settle(const struct spec *spec, struct leftover_count *count,
                                 struct error *error);

/*
 * For one who has the lock, and a job of `run` that has ended without its helper. Returns 1 if it
 * has started the same in the background, which then ends the guard, and 0 if nothing is to do.
 */
MUST_CHECK int containers_settle_later(struct enforcer *enforcer, struct guard guard,
                                       struct error *error);
