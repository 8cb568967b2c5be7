/* Asks the rules for signals in turn. */
#pragma once

#include "core/protected.h"
#include "core/stranger.h"
#include "core/verdict.h"
#include "subjects/signals/signal_broadcast.h"
#include "subjects/signals/signal_outside.h"
#include "subjects/signals/signal_protected.h"
#include "subjects/signals/signal_sibling.h"

enum signal_reach {
    REACH_ONE,
    REACH_GROUP,
    REACH_ALL,
};

INLINE enum signal_reach signal_reach(void)
{
    struct syscall call = syscall_current();

    if (SYSCALL_IS(call, KILL)) {
        int pid = (int)syscall_argument(call, 0);

        return pid > 0 ? REACH_ONE : pid == -1 ? REACH_ALL : REACH_GROUP;
    }
    if (SYSCALL_IS(call, PIDFD_SEND_SIGNAL) &&
        syscall_argument(call, 3) & PIDFD_SIGNAL_PROCESS_GROUP)
        return REACH_GROUP;
    return REACH_ONE;
}

/* The rule that a signal to `act->task` breaks, or -1. The first line that fits decides. */
INLINE int signal_rule(u32 id, const struct lg_guard *guard, u32 reach, const struct act *act)
{
    if (reach == REACH_ALL && breaks_signal_broadcast(id))
        return LG_RULE_SIGNAL_BROADCAST;
    if (task_protected(act->task, id) || stranger_protected(act->task, id))
        return breaks_signal_protected(id) ? LG_RULE_SIGNAL_PROTECTED : -1;
    if (breaks_signal_outside(id, guard, act->task))
        return LG_RULE_SIGNAL_OUTSIDE;
    return breaks_signal_sibling(id, guard, act) ? LG_RULE_SIGNAL_SIBLING : -1;
}

INLINE u64 process_group(u64 task)
{
    return FOLLOW(task_struct, task, signal, pids[PIDTYPE_PGID]);
}

GLOBAL int signal_judge(u32 id, u32 reach, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !act)
        return 0;

    int rule = signal_rule(id, guard, reach, act);

    if (rule < 0)
        return 0;
    /* `kill 0` means "my helpers": skip the others in silence, but let job control through. */
    if (reach == REACH_GROUP && process_group(act->task) == process_group(bpf_get_current_task())) {
        if (!(guard->flags & LG_GUARD_AUDIT) && (act->detail < SIGCONT || act->detail > SIGTTOU))
            act->refused = true;
        return 0;
    }
    act->part = 0;
    act->kind = rule == LG_RULE_SIGNAL_BROADCAST ? LG_KIND_BROADCAST : LG_KIND_SIGNAL;
    return verdict(id, rule, act, LG_KIND_SIGNAL);
}

GLOBAL int signal_judge_all(const struct lg_task *job, u64 target, u32 signal, u32 reach)
{
    if (!job)
        return 0;

    struct act act = {
        .task = target,
        .scope = job->scope,
        .detail = signal,
        .many = reach != REACH_ONE,
    };

    for_each_guard(id, job)
        signal_judge(id, reach, &act);
    if (!act.refused)
        return 0;
    /* kill(-1) hides EPERM from its caller. */
    return reach == REACH_ALL ? -EACCES : -EPERM;
}

/* The usual case: one guard, and a target in its cgroup that is younger than all it protects. */
INLINE bool plainly_own(const struct lg_task *job, struct task_struct *target)
{
    struct lg_guard *guard = job ? guard_get(job->guards[0]) : NULL;

    return guard && !job->guards[1] && !job->scope && !(job->flags & LG_TASK_PROOF) &&
           target->group_leader->start_boottime > guard->newest_protected &&
           target->cgroups->dfl_cgrp->kn->id == guard->cgroup;
}
