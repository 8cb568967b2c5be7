/* Makes a guard. It appears whole or not at all. */
#pragma once

#include "kernel/enforcer.h"
#include "spec/spec.h"

struct new_guard {
    char name[LG_NAME_MAX + 1];
    size_t processes;
    __u32 id;
    struct backend backend;
    int job;
    int cgroup; /* its directory. For `run` it is locked, which shows that the guard has an owner */
};

/* The capabilities that guard_create() takes. */
uint64_t guard_creation_rights(void);

/*
 * Takes the lock, and attaches to the spec's cgroup. For `run`, that is where the job's cgroup is
 * made, and `job` is its pidfd. The spec gets its final name and cgroup, and its place in the
 * kernel.
 */
MUST_CHECK int guard_create(struct spec *spec, int job, struct new_guard *created,
                            struct error *error);

/* Loads the programs, and leaves them idle for the first guard. */
MUST_CHECK int guards_preload(struct error *error);
