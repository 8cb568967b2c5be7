/* Logs what a job left in its container engine as orphans, and has it removed. */
#pragma once

#include "kernel/engine.h"
#include "spec/spec.h"

struct leftover_count {
    size_t found;
    size_t left; /* kept, or not removable */
};

/* Adds to `count`. It takes the lock, but never while it waits for the engine. */
MUST_CHECK int guard_settle_containers(const struct spec *spec, struct leftover_count *count,
                                       struct error *error);

/*
 * For one who has the lock, and a job of `run` that has ended without its helper. Returns 1 if it
 * has started the same in the background, which then ends the guard, and 0 if nothing is to do.
 */
MUST_CHECK int guard_settle_containers_later(struct engines *engines, struct guard guard,
                                             struct error *error);
