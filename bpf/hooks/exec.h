/* Commands and session variables, judged before the program runs. */
#pragma once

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

    u32 refused = false;

    for_each_guard(id, &job)
        refused = exec_conclude(id, command_match(&call, id), &call, job.scope, refused);
    /* Not EACCES: execvp() would go on through PATH, and try the same program again. */
    if (refused)
        return -EPERM;

    if (bprm->file->f_path.dentry->d_name.len == sizeof("git") - 1)
        git_note_exec(&call);
    return 0;
}
