/* Notes whether what a git process is told to do can be undone. */
#pragma once

#include "lib/name.h"
#include "subjects/git/git_command.h"
#include "subjects/git/undo.h"

/*
 * A command works through others, as `stash` runs `reset --hard`, so git's own programs inherit its
 * standing. Any other program ends that, and so a hook's commands are read anew.
 */
GLOBAL int git_note_undo(const struct exec_call *call, u32 inherited)
{
    if (!call || call->interpreter)
        return 0;

    u64 name = name_start(FOLLOW(linux_binprm, call->bprm, file, f_path.dentry));
    struct git_scan scan = {0};

    if (inherited & (LG_GIT_REVERSIBLE | LG_GIT_IRREVERSIBLE) &&
        (NAME_IS(name, "git") || NAME_STARTS(name, "git-")))
        return 0;
    if (NAME_IS(name, "git"))
        git_scan(&scan, call, LG_UNDO_FIRST_STATE);
    return git_intents_change((u32)scan.intents << LG_UNDO_SHIFT, LG_GIT_UNDO_FLAGS);
}

/*
 * The arguments do not show what is modified. So `liveguard-bpf git` asks git, leaves its finding
 * here, and then becomes the git that inherits it. Returns whether a guard cares.
 */
GLOBAL int git_note_finding(const struct lg_task *job, u32 finding)
{
    bool matters = false;

    if (!job)
        return false;
    if (finding != LG_FOUND_NO_ANSWER)
        git_intents_change(finding == LG_FOUND_NO_LOSS ? LG_GIT_REVERSIBLE : LG_GIT_IRREVERSIBLE,
                           LG_GIT_UNDO_FLAGS);
    for_each_guard(id, job)
        matters |= mark_get(id, LG_MARK_GIT_UNDO, 0) != 0;
    return matters;
}

/* Whether this guard leaves the current git to do its work. Maintenance expires reflogs. */
GLOBAL int git_is_trusted(u32 guard)
{
    const struct lg_task *entry = task_entry(bpf_get_current_task());

    return entry && (entry->flags & (LG_GIT_REVERSIBLE | LG_GIT_TIDIES)) == LG_GIT_REVERSIBLE &&
           mark_get(guard, LG_MARK_GIT_UNDO, 0);
}
