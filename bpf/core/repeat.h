/*
 * Gives one system call one event. A call that is not refused can meet several hooks, several
 * targets and several copies of a program, and nothing tells us when it returns. So each thread's
 * last verdict is kept, with how far into the call it came. Within a call that only rises. If it
 * does not, the thread has made the same call again.
 */
#pragma once

#include "core/act.h"
#include "core/maps.h"

#define PROGRESS_REFUSED (~0ULL)

struct last_verdict {
    u64 fingerprint;
    u64 first_target; /* of a signal to many */
    u64 progress;
    u64 uncreated; /* a dentry whose creation was refused: open() goes on if the file exists */
};

/* Two threads that share a slot can only cause an event too many. */
static struct last_verdict last_verdicts[4096];

INLINE u64 progress_of(const struct act *act)
{
    return ((u64)act->stage * LG_COPIES_MAX + copy_number) << 8 | act->part;
}

INLINE u64 call_fingerprint(const struct act *act, u64 caller)
{
    struct task_struct *current = bpf_get_current_task_btf();
    u64 fingerprint = syscall_fingerprint() ^ caller ^ current->pid;

    /* The kernel visits a signal's targets under a spinlock, so a switch means another call. */
    return act->many ? fingerprint + current->nvcsw + current->nivcsw : fingerprint;
}

/* Whether this guard has already reported the current system call. */
GLOBAL int is_repeat(u32 guard, const struct act *act, u32 refusing)
{
    u64 caller = bpf_get_current_task() + guard;
    struct last_verdict *last = HASHED_SLOT(last_verdicts, caller);

    if (!act)
        return false;

    u64 fingerprint = call_fingerprint(act, caller * LG_PLACE_FACTOR);
    u64 target = act->many ? act->task : 0;
    bool looks_same = fingerprint == last->fingerprint;

    if (looks_same && target != last->first_target)
        return true;

    bool opens_uncreated = last->uncreated && last->uncreated == act->source && act->stage > 0;
    bool has_risen = !refusing && progress_of(act) > last->progress;
    bool creates = act->kind == LG_KIND_FILE && act->detail == LG_OP_CREATE;

    last->fingerprint = fingerprint;
    last->first_target = target;
    last->progress = refusing ? PROGRESS_REFUSED : progress_of(act);
    last->uncreated = refusing && creates ? act->source : 0;
    return looks_same && (opens_uncreated || has_risen);
}

INLINE void forget_last_verdict(u32 guard)
{
    HASHED_SLOT(last_verdicts, bpf_get_current_task() + guard)->fingerprint = 0;
}
