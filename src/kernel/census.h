/* Asks the kernel who is alive, and under which guards. Taking it also adopts unlisted tasks. */
#pragma once

#include <sys/types.h>

#include "kernel/enforcer.h"

/* Sorted by local PID. A process has one row for each set of guards among its threads. */
struct census {
    struct lg_census_row *rows;
    size_t count;
};

#define AUTO_CENSUS CLEANUP(census_free)

/* Replaces what `census` holds. */
MUST_CHECK int census_take(const struct enforcer *enforcer, struct census *census,
                           struct error *error);
void census_free(struct census *census);

const struct lg_census_row *census_find(const struct census *census, pid_t pid);
bool census_row_in(const struct lg_census_row *row, __u32 guard);
/* The next process of the guard after `row`, or its first for NULL. */
const struct lg_census_row *census_next(const struct census *census, __u32 guard,
                                        const struct lg_census_row *row);
size_t census_count(const struct census *census, __u32 guard);
