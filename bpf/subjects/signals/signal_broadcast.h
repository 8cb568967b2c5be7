/* The signal-broadcast rule: no kill(-1), but inside a PID namespace that the job made. */
#pragma once

#include "core/job.h"
#include "lib/pid.h"

INLINE bool breaks_signal_broadcast(u32 guard)
{
    u64 namespace = current_pid_namespace();

    return READ_AT(pid_namespace, namespace, level) == 0 ||
           !task_in_guard(FOLLOW(pid_namespace, namespace, child_reaper), guard);
}
