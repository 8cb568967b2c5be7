/* Makes a guard. It appears whole or not at all. */
#pragma once

#include "kernel/engine.h"
#include "spec/spec.h"

struct new_guard {
    struct lg_guard *guard;
    size_t processes;
    int cgroup; /* its directory. For `run` it is locked, which shows that the guard has an owner */
};

/*
 * Opens the engine and attaches to the record's "cgroup". For `run`, that is where the job's cgroup
 * is made, and "job" is the process to put in it. The record gets its final "name" and "cgroup".
 */
int guard_create(struct engine *engine, struct spec *spec, struct new_guard *created,
                 struct error *error);
