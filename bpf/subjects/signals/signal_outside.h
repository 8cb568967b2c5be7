/* The signal-outside rule: a job signals only its own processes. */
#pragma once

#include "core/job.h"

INLINE bool breaks_signal_outside(u32 id, const struct lg_guard *guard, u64 target)
{
    return rule_on(guard, LG_RULE_SIGNAL_OUTSIDE) && !task_in_guard(target, id);
}
