/* A guard's life. Everything here needs the lock, and can be interrupted at any step. */
#pragma once

#include "base/json.h"
#include "kernel/engine.h"

/* Opens the engine, drains the ring, and clears up after crashes and finished jobs. */
int guards_open(struct engine *engine, struct error *error);
/* The clearing up alone, for a caller that must first find a guard whose job is gone. */
void guards_sweep(const struct engine *engine);

struct lg_guard *guard_find(const struct engine *engine, const char *name);
/* The same, with an error that says why not. */
struct lg_guard *guard_require(const struct engine *engine, const char *name, struct error *error);
json_object *guard_record(const struct lg_guard *guard);

/* The exact counters: "denied", "audited", "waived" and "lost". */
json_object *guard_counters(const struct lg_guard *guard);

/* Stops enforcing, logs what is left and frees the slot. Returns the final counters. */
json_object *guard_end(const struct engine *engine, struct lg_guard *guard);
