/* The signal-protected rule: nothing harms a protected process or unit, whatever is waived. */
#pragma once

#include "state/bus_stream.h"

/* For a signal to a protected process. Those may signal each other. */
INLINE bool breaks_signal_protected(u32 guard)
{
    return !task_protected(bpf_get_current_task(), guard);
}

/* Whether the send asks systemd to stop or change a protected unit. */
INLINE bool call_breaks_signal_protected(const struct lg_guard *guard, struct bus_scan *scan,
                                         const struct bus_key *key, u64 message)
{
    return guard->flags & LG_GUARD_UNITS && bus_find(scan, key, message, BUS_FIND_PROTECTED);
}
