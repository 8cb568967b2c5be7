/* The shared programs and maps, under the lock. */
#pragma once

#include <stdbool.h>

#include "base/cleanup.h"
#include "base/error.h"
#include "layout.h"

enum engine_map {
    ENGINE_SHARED,
    ENGINE_GUARDS,
    ENGINE_PROTECTED_PIDS,
    ENGINE_MARKS,
    ENGINE_PAGES,
    ENGINE_RING,
    ENGINE_MAPS,
};

struct engine {
    int lock;
    bool loaded; /* the rest is valid */
    int maps[ENGINE_MAPS];
    struct lg_shared *shared;
    struct lg_guard *guards;
};

#define AUTO_ENGINE(name) CLEANUP(engine_close) struct engine name = {.lock = -1}

/* Runs its body for each slot that is in use. */
#define engine_for_each_guard(guard, engine)                                                       \
    for (struct lg_guard *guard = NULL; ((guard) = engine_next_guard((engine), (guard)));)

/* Takes the lock and opens what is loaded, if anything. Only `create` gets a lock on nothing. */
int engine_open(struct engine *engine, bool create, struct error *error);

/* Under the lock: loads the programs if need be, and proves that they refuse real calls. */
int engine_start(struct engine *engine, struct error *error);

/* Unloads the programs if no guard is left, and releases the lock. */
void engine_close(struct engine *engine);

struct lg_guard *engine_next_guard(const struct engine *engine, struct lg_guard *after);

/* The back end in use; with nothing loaded, the one that would be tried first. */
const char *engine_backend(const struct engine *engine);
/* Whether preemption can make the kernel skip every copy of a program. */
bool engine_best_effort(const struct engine *engine);
/* How often the kernel has skipped a program. */
__u64 engine_recursion_misses(void);

#define ENGINE_LSM_ADVICE                                                                          \
    "For exact enforcement, add \"bpf\" to the list in /sys/kernel/security/lsm through the "      \
    "kernel's lsm= boot parameter."
