/* Notes whether what a git process is told to do can be undone. */
#pragma once

#include "lib/git_name.h"
#include "state/git_command.h"
#include "undo.h"

struct undo_scan {
    u64 argv;
    u32 flags;
    u16 compat;
    u8 state;
    u8 skips;
};

/* Returns whether later arguments matter. */
GLOBAL int undo_scan_argument(struct undo_scan *scan, u32 index)
{
    u64 string = scan ? user_pointer(scan->argv, index, scan->compat) : 0;
    struct git_text text;
    union lg_undo_step step;
    char first = 0;

    if (!scan || !string)
        return false;
    if (scan->skips) {
        scan->skips = false;
        return true;
    }
    bpf_probe_read_user(&first, sizeof(first), (void *)string);
    step.mark = git_step_for(scan->state, git_text_hash(&text, string, LG_GIT_WORD));
    if (!step.mark && (first == '+' || first == ':'))
        step.mark = git_step_for(scan->state, LG_UNDO_MARKED_OPERAND);
    if (!step.mark)
        step.mark =
            git_step_for(scan->state, first == '-' ? LG_GIT_ANY_OPTION : LG_GIT_ANY_OPERAND);
    if (!step.keeps_flags)
        scan->flags = step.flags;
    scan->skips = step.skips;
    scan->state = step.next;
    return step.next != 0;
}

static long undo_scan_step(u32 index, struct undo_scan *scan)
{
    return undo_scan_argument(scan, index + 1) ? LOOP_GO_ON : LOOP_STOP;
}

/*
 * A reversible command works through others, as `stash` runs `reset --hard`, so git's own programs
 * inherit its standing. Any other program ends that, and so a hook's commands are read anew.
 */
GLOBAL int git_note_undo(const struct exec_call *call, u32 inherited)
{
    if (!call || call->interpreter)
        return 0;

    u64 name = name_start(FOLLOW(linux_binprm, call->bprm, file, f_path.dentry));
    struct undo_scan scan = {call->argv, 0, call->compat, LG_UNDO_FIRST_STATE, false};

    if (inherited & LG_GIT_REVERSIBLE && (NAME_IS(name, "git") || NAME_STARTS(name, "git-")))
        return 0;
    if (NAME_IS(name, "git"))
        bpf_loop(LOOP_MAX, undo_scan_step, &scan, 0);
    return git_intents_change(scan.flags, LG_GIT_UNDO_FLAGS);
}

/* Whether this guard leaves the current git to do its work. Maintenance expires reflogs. */
GLOBAL int git_is_trusted(u32 guard)
{
    const struct lg_task *entry = task_entry(bpf_get_current_task());

    return entry && (entry->flags & (LG_GIT_REVERSIBLE | LG_GIT_TIDIES)) == LG_GIT_REVERSIBLE &&
           mark_get(guard, LG_MARK_GIT_UNDO, 0);
}
