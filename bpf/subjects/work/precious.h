/* The precious rule: what neither git nor a copy could bring back is read-only. */
#pragma once

#include "subjects/files/files.h"
#include "subjects/git/git.h"
#include "subjects/work/abi.h"

struct hold_search {
    struct anchor at;
    u32 guard;
    u32 hold;
};

/* Climbs to the root of the kept tree. An entry of write.allow on the way frees the name. */
static long hold_search_step(u32 index __attribute__((unused)), struct hold_search *search)
{
    u32 anchors = mark_get(search->guard, LG_MARK_ANCHOR, search->at.hash);
    u32 hold = mark_get(search->guard, LG_MARK_HELD, search->at.hash);

    if (!search->hold && hold & LG_HOLD_TREE)
        search->hold = hold;
    if (anchors & LG_ANCHOR_KEPT || !search->at.dentry)
        return LOOP_STOP;
    if (anchors & LG_ANCHOR_GROUND ||
        mark_get(search->guard, LG_MARK_GROUND_NAME, name_hash(dentry_name(search->at.dentry)))) {
        search->hold = 0;
        return LOOP_STOP;
    }
    anchor_climb(&search->at);
    return LOOP_GO_ON;
}

INLINE bool git_only_uses_history(const struct file_change *change)
{
    return change->by_git && !(change->task_flags & (LG_GIT_CLEANS | LG_GIT_REMOVES_WORKTREE));
}

/* Returns the reason of the hold that the change would break, or 0. */
GLOBAL u32 hold_against(u32 guard, const struct file_change *change, const struct place *place)
{
    u32 all = mark_get(guard, LG_MARK_HELD, 0);

    if (!all || !change || !place)
        return 0;

    struct hold_search search = {
        {change->dentry, place->hash}, guard, mark_get(guard, LG_MARK_HELD, place->hash)};

    if (search.hold & LG_HOLD_ABOVE && change->op != LG_OP_MOVE_FROM && !change->exchanges)
        search.hold = 0;
    if (!search.hold && (!(all & LG_HOLD_TREE) || place->origin == ORIGIN_JOB ||
                         origin_get(guard, place->hash) == ORIGIN_JOB))
        return 0;
    slow_loop(LOOP_MAX, hold_search_step, &search);
    if (search.hold & LG_HOLD_HISTORY && git_only_uses_history(change))
        return 0;
    return search.hold & LG_HOLD_REASONS;
}

INLINE bool ask_precious(u32 guard, struct file_change *change, struct place *place)
{
    if (!(place->flags & LG_ANCHOR_KEPT) || !change->exists || change->op == LG_OP_TIMES ||
        change->op == LG_OP_RMDIR)
        return false;
    place->reason = hold_against(guard, change, place);

    bool decided = place->reason && !current_is_protected(guard) &&
                   file_decide(guard, LG_RULE_PRECIOUS, LG_ANCHOR_KEPT, change, place);

    place->reason = 0;
    return decided;
}

/* The keeper of a `run` inside a job has its own store, wherever that guard lets the job write. */
GLOBAL int is_keeper(void)
{
    return NAME_STARTS(kernel_word(bpf_get_current_task() + OFFSET_OF(task_struct, comm)),
                       "lg-keeper");
}
