/* The signal-protected rule: nothing harms a protected process or unit, whatever is waived. */
#pragma once

#include "core/protected.h"

/* For a signal to a protected process. Those may signal each other. */
INLINE bool breaks_signal_protected(u32 guard)
{
    return !task_protected(bpf_get_current_task(), guard);
}
