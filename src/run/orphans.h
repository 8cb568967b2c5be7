/* The processes that a job leaves behind. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

struct orphans {
    const char *guard;
    uint32_t id;
    bool keep;
    int64_t grace_ms; /* in which a process may still end by itself */

    size_t found;
    size_t left; /* kept, or unkillable */
};

/*
 * Logs the guard's processes as orphans and, unless they are kept or it only audits, ends them.
 * It spares those that the guard protects, the caller and its ancestors. It takes the lock.
 */
MUST_CHECK int orphans_settle(struct orphans *orphans, struct error *error);
