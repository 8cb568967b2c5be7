/* The processes that a job leaves behind. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

#define ORPHAN_GRACE_MS 2000

struct orphans {
    size_t found;
    size_t left; /* kept, or unkillable */
};

/*
 * Logs the guard's processes as orphans and, unless they are kept or it only audits, ends them.
 * It spares those that the guard protects, the caller and its ancestors. Call it without the lock.
 */
int orphans_settle(const char *name, uint32_t id, bool keep, struct orphans *orphans,
                   struct error *error);
