/* The pinned programs and maps that all guards of this build share, under the lock. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "layout.h"

enum enforcer_map {
    ENFORCER_SHARED,
    ENFORCER_GUARDS,
    ENFORCER_PROTECTED_PIDS,
    ENFORCER_MARKS,
    ENFORCER_PAGES,
    ENFORCER_RING,
    ENFORCER_MAPS,
};

struct enforcer {
    int lock;
    char build[NAME_MAX + 1];
    bool loaded; /* the maps are valid */
    int maps[ENFORCER_MAPS];
    struct lg_shared *shared;
    struct lg_guard *guards;
    int *awaited; /* each becomes readable when work ends that must not hold up the lock */
    size_t awaited_count;
};

/* A slot that is in use. Only enforcer_slot() gives one to write to. */
struct guard {
    const struct enforcer *enforcer;
    const struct lg_guard *slot;
};

#define AUTO_ENFORCER(name) CLEANUP(enforcer_close) struct enforcer name = {.lock = -1}

#define enforcer_for_each_guard(name, enforcer)                                                    \
    for (struct guard name = {0}; enforcer_next_guard((enforcer), &(name));)

/*
 * Takes the lock and opens what is loaded, if anything. Only `create` gets a lock on nothing. The
 * holder must be an errand or the helper, and may wait for nothing that a caller controls.
 */
MUST_CHECK int enforcer_open(struct enforcer *enforcer, bool create, struct error *error);
/* Lets it idle if no guard is left, releases the lock, and waits a while for `awaited`. */
void enforcer_close(struct enforcer *enforcer);
bool enforcer_next_guard(const struct enforcer *enforcer, struct guard *guard);

/* For src/kernel, and for what a subject installs. */
MUST_CHECK int enforcer_open_maps(struct enforcer *enforcer, struct error *error);
void enforcer_unload(struct enforcer *enforcer);
struct lg_guard *enforcer_slot(const struct enforcer *enforcer, __u32 id);

struct backend {
    bool is_lsm;
    bool best_effort;       /* preemption can make the kernel skip every copy of a program */
    __u64 recursion_misses; /* how often it has skipped one */
};

/* The one in use; with nothing loaded, the one that would be tried first. */
struct backend enforcer_backend(const struct enforcer *enforcer);
const char *backend_name(struct backend backend);
/* Fills in `recursion_misses`, which takes a while. */
MUST_CHECK int enforcer_count_misses(const struct enforcer *enforcer, struct backend *backend,
                                     struct error *error);

#define ENFORCER_LSM_ADVICE                                                                        \
    "For exact enforcement, add \"bpf\" to the list in /sys/kernel/security/lsm through the "      \
    "kernel's lsm= boot parameter."
