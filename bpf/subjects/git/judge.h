/* Git's rules as the file hooks ask them. */
#pragma once

#include "subjects/git/checkout.h"

INLINE bool ask_checkout(u32 guard, struct file_change *change, struct place *place, u32 traits)
{
    if (!(traits & CAN_BE_GITS))
        return is_closed_git_data(place) &&
               file_decide(guard, LG_RULE_CHECKOUT, place->git_flags, change, place);

    bool is_free =
        !place->git_flags || (place->git_flags == LG_ANCHOR_WORK_TREE && !change->by_git);

    if (is_free && !place->own_flags)
        return false;
    place_find_git(guard, change, place);

    int answer = checkout_objects(guard, change, place);

    if (answer == CHECKOUT_DECLINES)
        return change->refused = true;
    return answer && file_decide(guard, LG_RULE_CHECKOUT, place->git_flags, change, place);
}

/* `git status` only looks, but saves the index if it can lock it. It does as well without. */
GLOBAL int is_index_refresh(const struct file_change *change)
{
    if (!change || !change->by_git || (change->task_flags & LG_GIT_INTENTS) != LG_GIT_REFRESHES)
        return false;

    u64 lock = change->op == LG_OP_MOVE_TO ? change->other : change->dentry;

    return kernel_word(dentry_name(lock)) == WORD('i', 'n', 'd', 'e', 'x', '.', 'l', 'o');
}
