/* Tells a git that only refreshes the index from one that changes it: both write the same files. */
#pragma once

#include "lib/exec_call.h"

enum git_position {
    GIT_BEFORE_SUBCOMMAND,
    GIT_IN_OPTION_VALUE,
    GIT_IN_UPDATE_INDEX,
};

struct git_scan {
    const struct exec_call *call;
    u64 position;
    u64 refreshes;
};

static long git_scan_step(u32 index, struct git_scan *scan)
{
    u64 string = user_pointer(scan->call->argv, index + 1, scan->call->compat);
    char first = 0;

    if (!string)
        return LOOP_STOP;
    if (scan->position == GIT_IN_OPTION_VALUE) {
        scan->position = GIT_BEFORE_SUBCOMMAND;
        return LOOP_GO_ON;
    }

    u64 word = mark_get(0, LG_MARK_GIT_WORD, user_text_hash(string));

    if (scan->position == GIT_IN_UPDATE_INDEX) {
        scan->refreshes = word == LG_GIT_REFRESH_OPTION;
        return !scan->refreshes;
    }
    if (word == LG_GIT_TAKES_VALUE || word == LG_GIT_UPDATE_INDEX) {
        scan->position = word == LG_GIT_TAKES_VALUE ? GIT_IN_OPTION_VALUE : GIT_IN_UPDATE_INDEX;
        return LOOP_GO_ON;
    }
    scan->refreshes = word == LG_GIT_READS;
    bpf_probe_read_user(&first, sizeof(first), (void *)string);
    return first != '-';
}

/* Git runs an alias as a second git with the real subcommand, so aliases need no reading. */
GLOBAL int git_note_exec(const struct exec_call *call)
{
    if (!call || !is_git(dentry_name(FOLLOW(linux_binprm, call->bprm, file, f_path.dentry))))
        return 0;

    u64 task = bpf_get_current_task();
    struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);
    struct git_scan scan = {call, GIT_BEFORE_SUBCOMMAND + unknown_zero(), false};

    if (!entry)
        return 0;
    bpf_loop(LOOP_MAX, git_scan_step, &scan, 0);
    entry->flags &= ~LG_TASK_GIT_REFRESH;
    if (scan.refreshes)
        entry->flags |= LG_TASK_GIT_REFRESH;
    return 0;
}
