/* Picks guards of any build, and ends them. Both take the lock. */
#pragma once

#include <limits.h>

#include "events/log.h"
#include "events/summary.h"
#include "spec/spec.h"

struct chosen_guard {
    char name[NAME_MAX + 1];
    char build[NAME_MAX + 1]; /* empty unless it is another */
    __u32 id;
    __u32 slot;
    bool audit;
    struct log_position log;
};

/* By name, by cgroup, or all if both are NULL. The caller frees them. */
MUST_CHECK int detach_choose(const char *name, const char *cgroup, struct chosen_guard **chosen,
                             size_t *count, struct error *error);
MUST_CHECK int detach_read_spec(const struct chosen_guard *chosen, struct spec *spec,
                                struct error *error);

struct guard_ending {
    struct counters counters;
    bool was_damaged;
    struct error damage;
};

/* Returns true with the ending; false if it had ended already, or is another build's. */
MUST_CHECK int detach_guard(const struct chosen_guard *chosen, struct guard_ending *ending,
                            struct error *error);
