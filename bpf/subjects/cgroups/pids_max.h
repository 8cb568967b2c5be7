/* The pids-max rule. It counts as the pids controller does, zombies too, but needs none. */
#pragma once

#include "core/protected.h"
#include "core/verdict.h"

#define PIDS_REPORT_INTERVAL_NS 1000000000ULL

struct task_count {
    u64 guard;
    u64 count;
};

static long task_count_step(void *map __attribute__((unused)), u64 *task, struct lg_task *entry,
                            struct task_count *count)
{
    if (!job_has(entry, count->guard))
        return LOOP_GO_ON;

    int exit_state = READ_AT(task_struct, *task, exit_state);

    if (exit_state == EXIT_ZOMBIE ||
        (!exit_state && READ_AT(task_struct, *task, __state) != TASK_DEAD))
        count->count++;
    return LOOP_GO_ON;
}

GLOBAL int pids_limit_judge(u32 id, struct act *act)
{
    struct lg_guard *guard = guard_get(id);
    struct task_count count = {id, 0};

    if (!guard || !act || !guard->pids_max || guard->tasks <= guard->pids_max ||
        task_protected(bpf_get_current_task(), id))
        return 0;

    /* The job is being killed, which is no denial. */
    if (guard->pids_max < 0) {
        act->refused = true;
        return 0;
    }

    u64 now = bpf_ktime_get_boot_ns();
    bool reports = now - guard->pids_reported_at >= PIDS_REPORT_INTERVAL_NS;
    bool audits = guard->flags & LG_GUARD_AUDIT;

    if (audits && !reports)
        return 0;
    /* The counter still holds tasks that were reaped and wait for RCU, so count before refusing. */
    bpf_for_each_map_elem(&tasks, task_count_step, &count, 0);
    if ((s64)count.count <= guard->pids_max)
        return 0;
    if (!reports) {
        act->refused = true;
        return 0;
    }
    guard->pids_reported_at = now;
    act->detail = guard->pids_max;
    return verdict(id, LG_RULE_PIDS_MAX, act, LG_KIND_PIDS);
}

/* Call it once the child is listed. */
GLOBAL int pids_limit_refuses(const struct lg_task *job)
{
    if (!job)
        return false;

    struct act act = {.scope = job->scope, .kind = LG_KIND_PIDS};

    for_each_guard(id, job)
        pids_limit_judge(id, &act);
    return act.refused;
}
