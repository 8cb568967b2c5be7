/* Commands and session variables, judged before the program runs. */
#pragma once

#include "rules/command.h"
#include "rules/session_env.h"
#include "state/git_undo.h"
#include "state/verdict.h"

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

HOOK(bprm_check_security, struct linux_binprm *bprm)
{
    struct exec_call call;
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    bprm = UNTRUSTED(linux_binprm, bprm);
    exec_call_read(&call, bprm);

    u32 refused = false;

    for_each_guard(id, &job)
        refused = exec_conclude(id, command_match(&call, id), &call, job.scope, refused);
    /* Not EACCES: execvp() would go on through PATH, and try the same program again. */
    if (refused)
        return -EPERM;

    bool is_short = bprm->file->f_path.dentry->d_name.len == sizeof("git") - 1;

    if (is_short)
        git_note_exec(&call);
    if (is_short || job.flags & LG_GIT_UNDO_FLAGS)
        git_note_undo(&call, job.flags);
    return 0;
}
