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

/* Inline, since the matcher needs all the stack that is left. */
INLINE int exec_judge(u32 guard, const struct exec_call *call, struct act *act)
{
    if (!guard_get(guard))
        return 0;

    int rule = command_match(call, guard);

    act->part = 0;
    act->kind = LG_KIND_EXEC;
    act->source = call->argv;
    if (rule >= 0 && exec_verdict(guard, rule, act))
        return 0;
    act->kind = LG_KIND_ENV;
    if (!call->interpreter && env_leaks(call, guard, act) && !starts_scope(call))
        exec_verdict(guard, LG_RULE_SESSION_ENV, act);
    return 0;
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

    struct act act = {.scope = job.scope, .stage = call.interpreter, .compat = call.compat};

    for_each_guard(id, &job)
        exec_judge(id, &call, &act);
    /* Not EACCES: execvp() would go on through PATH, and try the same program again. */
    if (act.refused)
        return -EPERM;

    bool is_short = bprm->file->f_path.dentry->d_name.len == sizeof("git") - 1;

    if (is_short)
        git_note_exec(&call);
    if (is_short || job.flags & LG_GIT_UNDO_FLAGS)
        git_note_undo(&call, job.flags);
    return 0;
}
