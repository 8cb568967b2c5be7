/* Fills and clears a guard's entries in the shared hash maps. */
#pragma once

#include <stddef.h>

#include "kernel/engine.h"

struct mark {
    struct lg_mark_key key;
    __u64 value;
};

/* As the kernel hashes text from a process, and a name in its own memory. */
__u64 hash_text(const char *text, size_t length);
__u64 hash_name(const char *name, size_t length);

int marks_set(const struct engine *engine, struct mark mark, struct error *error);
void marks_delete(const struct engine *engine, struct lg_mark_key key);

/* Makes these the guard's only anchors, with no moment in which one that stays is missing. */
int marks_set_anchors(const struct engine *engine, __u32 guard, const struct mark *anchors,
                      size_t count, struct error *error);

int marks_protect_pid(const struct engine *engine, struct lg_pid_key key, struct error *error);
bool marks_unprotect_pid(const struct engine *engine, struct lg_pid_key key);
bool marks_pid_protected(const struct engine *engine, struct lg_pid_key key);
/* Every guard's protected PIDs. The caller frees them. */
struct lg_pid_key *marks_protected_pids(const struct engine *engine, size_t *count);

int marks_set_table(const struct engine *engine, struct lg_guard *guard, enum lg_table table,
                    const void *words, size_t count, struct error *error);

/* Removes all of the guard's marks, PIDs and tables. */
void marks_clear(const struct engine *engine, const struct lg_guard *guard);
