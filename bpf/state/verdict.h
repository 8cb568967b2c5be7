/* What follows when an act breaks a rule: a refusal or a mere record, and one event a call. */
#pragma once

#include "state/emit.h"

/*
 * One system call can meet several hooks, several targets and several copies of a program, and
 * only a refusal cuts that short. Within a call the steps rise; a step that does not rise, on the
 * same first target, begins the next call.
 */
struct last_call {
    u64 fingerprint;
    u64 first_target;
    u64 step;
    u64 unmade; /* a dentry whose creation was refused: open() goes on if the file exists */
};

#define LAST_CALL_BITS 12
MAP(last_calls, BPF_MAP_TYPE_ARRAY, u32, struct last_call, 1 << LAST_CALL_BITS, 0);

GLOBAL int is_new_call(u32 guard, const struct act *act, u32 refusing)
{
    if (!act)
        return true;

    struct task_struct *current = bpf_get_current_task_btf();
    u64 caller = (bpf_get_current_task() + guard) * LG_PLACE_FACTOR;
    u32 slot = caller >> (64 - LAST_CALL_BITS);
    struct last_call *last = bpf_map_lookup_elem(&last_calls, &slot);
    u64 step = ((u64)act->stage * LG_COPIES_MAX + copy_number) << 8 | act->part;
    u64 fingerprint = syscall_fingerprint() ^ caller ^ current->pid;
    u64 target = act->many ? act->task : 0;

    if (!last)
        return true;
    /* The kernel visits a signal's targets under a spinlock, so a switch means another call. */
    if (act->many)
        fingerprint += current->nvcsw + current->nivcsw;

    bool other_call = fingerprint != last->fingerprint;

    if (!other_call && target != last->first_target)
        return false;

    bool goes_on = last->unmade && last->unmade == act->source && act->stage > 0;
    bool is_new = other_call || (!goes_on && (refusing || step <= last->step));
    bool unmade = refusing && act->kind == LG_KIND_FILE && act->detail == LG_OP_CREATE;

    *last =
        (struct last_call){fingerprint, target, refusing ? ~0ULL : step, unmade ? act->source : 0};
    return is_new;
}

#define VERDICT_REPEATED 0x100

/* Returns the enum lg_action, with VERDICT_REPEATED if the call already has its event. */
GLOBAL int verdict_decide(u32 id, u32 rule, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !act)
        return LG_AUDITED | VERDICT_REPEATED;

    int action = guard->flags & LG_GUARD_AUDIT ? LG_AUDITED : LG_DENIED;

    if (scope_waives(act->scope, id, rule))
        action = LG_WAIVED;

    bool is_new = is_new_call(id, act, action == LG_DENIED);

    if (action == LG_DENIED) {
        if (is_new && !act->refused)
            scope_count_denial(act->scope, id, rule);
        act->refused = true;
    }
    act->part++;
    return is_new ? action : action | VERDICT_REPEATED;
}

/* Returns false if a scope waived the rule, so that other rules still have their say. */
INLINE bool verdict(u32 guard, u32 rule, struct act *act, enum lg_kind kind)
{
    int action = verdict_decide(guard, rule, act);

    if (!(action & VERDICT_REPEATED))
        event_emit(guard, rule, action, act, kind);
    return (action & ~VERDICT_REPEATED) != LG_WAIVED;
}
