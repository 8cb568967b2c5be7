/* Commands and session variables, judged before the program runs. */
#pragma once

#include "core/roles.h"
#include "subjects/cloud/cloud.h"
#include "subjects/commands/commands.h"
#include "subjects/git/git.h"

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

    u32 refused = false, roles = 0;

    for_each_guard(id, &job) {
        u32 found = command_match(&call, id, 0);

        if (rule_found(found) == LG_RULE_CLOUD && runs_stand_in(&call, id))
            found = command_match(&call, id, LG_RULE_CLOUD);
        roles = with_roles_found(roles, found, at_);
        refused = exec_conclude(id, rule_found(found), &call, job.scope, refused);
    }
    /* Not EACCES: execvp() would go on through PATH, and try the same program again. */
    if (refused)
        return -EPERM;
    if (!call.interpreter)
        roles_follow_exec(job.roles, roles);
    if (bprm->file->f_path.dentry->d_name.len == sizeof("git") - 1)
        git_note_exec(&call);
    return 0;
}
