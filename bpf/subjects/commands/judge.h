/* One guard's verdict on an exec. */
#pragma once

#include "core/verdict.h"
#include "subjects/commands/command.h"
#include "subjects/commands/session_env.h"

GLOBAL int exec_verdict(u32 guard, u32 rule, struct act *act)
{
    if (!act)
        return true;
    if (act->kind == LG_KIND_ENV)
        return verdict(guard, rule, act, LG_KIND_ENV);
    return verdict(guard, rule, act, LG_KIND_EXEC);
}

/*
 * What follows the matcher, which needs all the stack for itself. `rule` is its result. Returns
 * whether this guard, or one before it, has refused the exec.
 */
GLOBAL int exec_conclude(u32 guard, int rule, const struct exec_call *call, u32 scope, u32 refused)
{
    if (!call)
        return true;

    struct act act = {
        .source = call->argv,
        .scope = scope,
        .kind = LG_KIND_EXEC,
        .stage = call->interpreter,
        .compat = call->compat,
        .refused = refused,
    };

    if (rule >= 0 && exec_verdict(guard, rule, &act))
        return act.refused;
    act.kind = LG_KIND_ENV;
    if (!call->interpreter && env_leaks(call, guard, &act) && !starts_scope(call))
        exec_verdict(guard, LG_RULE_SESSION_ENV, &act);
    return act.refused;
}
