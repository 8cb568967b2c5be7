/* The pinned programs and maps of each build, under the lock. */
#pragma once

#include <limits.h>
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
    char build[NAME_MAX + 1];
    bool loaded; /* the rest is valid */
    int maps[ENGINE_MAPS];
    struct lg_shared *shared;
    char *guards;
    size_t shared_bytes; /* an older build's structs end sooner */
    size_t guard_bytes;
};

struct engines {
    int lock;
    struct engine *items; /* this build's first, loaded or not */
    size_t count;
    int *awaited; /* each becomes readable when work ends that must not hold up the lock */
    size_t awaited_count;
};

/* A slot that is in use. Outside src/kernel it is read-only. */
struct guard {
    const struct engine *engine;
    const struct lg_guard *slot;
};

#define AUTO_ENGINES(name) CLEANUP(engines_close) struct engines name = {.lock = -1}

#define engines_for_each_guard(name, engines)                                                      \
    for (struct guard name = {0}; engines_next_guard((engines), &(name));)

/*
 * Takes the lock and opens what is loaded, if anything. Only `create` gets a lock on nothing. The
 * holder must be an errand or the helper, and may wait for nothing that a caller controls.
 */
MUST_CHECK int engines_open(struct engines *engines, bool create, struct error *error);
/* Unloads each build that has no guard left, releases the lock, and waits a while for `awaited`. */
void engines_close(struct engines *engines);
bool engines_next_guard(const struct engines *engines, struct guard *guard);

/* Loads what is missing of the programs for these rules, and proves that they refuse real calls. */
MUST_CHECK int engine_start(struct engine *engine, __u32 rules, struct error *error);
/* For src/kernel alone. */
struct lg_guard *engine_slot(const struct engine *engine, __u32 id);

struct backend {
    bool is_lsm;
    bool best_effort;       /* preemption can make the kernel skip every copy of a program */
    __u64 recursion_misses; /* how often it has skipped one */
};

/* The one in use; with nothing loaded, the one that would be tried first. */
struct backend engines_backend(const struct engines *engines);
const char *backend_name(struct backend backend);
/* Fills in `recursion_misses`, which takes a while. */
MUST_CHECK int engines_count_misses(const struct engines *engines, struct backend *backend,
                                    struct error *error);

#define ENGINE_LSM_ADVICE                                                                          \
    "For exact enforcement, add \"bpf\" to the list in /sys/kernel/security/lsm through the "      \
    "kernel's lsm= boot parameter."
