/* What follows when an act breaks a rule. It takes three small frames below its caller. */
#pragma once

#include "core/emit.h"
#include "core/process_scope.h"
#include "core/repeat.h"

#define ALREADY_REPORTED LG_ACTIONS

/* Marks the act as refused, if it is. Returns the enum lg_action to report, or ALREADY_REPORTED. */
GLOBAL int verdict_decide(u32 id, u32 rule, struct act *act, u32 waived)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !act)
        return ALREADY_REPORTED;
    if (act->weight == ACT_REMARK)
        return LG_NOTED;

    int action = waived ? LG_WAIVED : guard->flags & LG_GUARD_AUDIT ? LG_AUDITED : LG_DENIED;
    bool repeats = is_repeat(id, act, action == LG_DENIED) ||
                   (action == LG_DENIED && act->weight == ACT_QUIET);

    /* A scope counts a call once, however many guards refuse it. */
    if (action == LG_DENIED && !repeats && !act->refused)
        scope_count_denial(act->scope, id, rule);
    act->refused |= action == LG_DENIED;
    act->part++;
    return repeats ? ALREADY_REPORTED : action;
}

/*
 * Refuses the act, or under --audit or a waiver only reports it. The hook then looks at
 * `act->refused`. Returns false if a scope waived the rule, so that other rules have their say.
 */
INLINE bool verdict(u32 guard, u32 rule, struct act *act, enum lg_kind kind)
{
    /* The file hooks have left those rules out already. */
    if (kind != LG_KIND_FILE && container_exempts(rule))
        return false;
    act->scope = scope_in_force(act->scope);

    bool waived = scope_waives(act->scope, guard, rule);
    int action = verdict_decide(guard, rule, act, waived);

    if (action != ALREADY_REPORTED)
        event_emit(guard, rule, action, act, kind);
    return !waived;
}
