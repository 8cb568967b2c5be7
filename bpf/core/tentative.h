/*
 * A denial that the thread's next step can take back. It counts at once, and its event waits in the
 * drain for LG_TENTATIVE_NS, so nothing is lost if no next step comes.
 */
#pragma once

#include "core/act.h"
#include "core/last_denial.h"

struct tentative {
    u64 caller; /* the task's address, plus the guard */
    u64 source;
    u64 number;
    u64 since;
    u64 counted_in; /* the scope, if this guard was the first to refuse */
};

static struct tentative tentatives[256];
/* The tasks that have one, so that all others leave after one load. */
static u64 tentative_tasks[1024];

INLINE void tentative_note(u32 guard, const struct act *act, u64 number)
{
    u64 task = bpf_get_current_task();
    struct tentative *slot = HASHED_SLOT(tentatives, task + guard);

    slot->caller = task + guard;
    slot->source = act->source;
    slot->number = number;
    slot->since = bpf_ktime_get_boot_ns();
    slot->counted_in = act->scope;
    *HASHED_SLOT(tentative_tasks, task) = task;
}

/* True once after each tentative denial of the current thread. */
INLINE bool tentative_is_due(void)
{
    u64 task = bpf_get_current_task(), *slot = HASHED_SLOT(tentative_tasks, task);

    if (*slot != task)
        return false;
    *slot = 0;
    return true;
}

/* Returns whether there was one for this source. A scope has counted it for the first guard alone.
 */
GLOBAL int tentative_retract(u32 id, u64 source, u32 is_first)
{
    u64 caller = bpf_get_current_task() + id, yes = true;
    struct tentative *slot = HASHED_SLOT(tentatives, caller);
    struct lg_mark_key key = {id, LG_MARK_RETRACTED, slot->number};
    struct lg_guard *guard = guard_get(id);

    if (!guard || slot->caller != caller || slot->source != source ||
        bpf_ktime_get_boot_ns() - slot->since > LG_TENTATIVE_NS ||
        bpf_map_update_elem(&marks, &key, &yes, BPF_NOEXIST))
        return false;
    __sync_fetch_and_add(&guard->counts[LG_DENIED], -1);
    last_denial_forget(slot->counted_in, slot->number);
    if (is_first)
        scope_count_denial(slot->counted_in, 0, 0);
    return true;
}
