/* Finds out by experiment whether PID 1 reaps orphans. Needs neither privileges nor /proc. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

enum probe_verdict {
    PROBE_REAPED,
    PROBE_ZOMBIE,
    PROBE_NOT_ADOPTED,
};

struct probe_result {
    enum probe_verdict verdict;
    pid_t orphan;
    pid_t adopter;
};

/* Waits up to `seconds` for the adoption, and as long again for the reaping. */
MUST_CHECK int probe_run(unsigned seconds, struct probe_result *result, struct error *error);
