/*
 * The privileged side of `run`: guards the waiting job, relays its events, and clears up when the
 * command ends. It does all that even if the supervisor is killed.
 */
#pragma once

#include <sys/socket.h>

#include "base/error.h"
#include "events/summary.h"

/* The body of MESSAGE_DONE. */
struct helper_result {
    bool has_counters; /* not if the guard is gone, or could not be reached */
    bool guard_stays;
    struct counters counters;
    int64_t orphans;
    int64_t oom_kills;
    uint64_t temp_bytes;
};

/* Keeps only the rights that a helper uses once its guard stands. */
MUST_CHECK int helper_keep_upkeep_rights(struct error *error);

/* Leaves the session and every descriptor but the channel behind. The service names its `member`.
 */
_Noreturn void helper_main(int channel, const struct ucred *member);
