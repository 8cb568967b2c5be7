/*
 * The path rule: a protected file or tree is read-only, and so is the way to it. It also keeps what
 * the guards stand on: their pins, their logs and the policy files.
 */
#pragma once

#include "subjects/files/place.h"

INLINE bool reroutes(u32 op)
{
    return op == LG_OP_MOVE_FROM || op == LG_OP_MOVE_TO || op == LG_OP_SYMLINK ||
           op == LG_OP_UNLINK;
}

/* Whatever its file is called, each process of ours takes one of these names. */
GLOBAL int is_own_verb(void)
{
    u64 name = kernel_word(bpf_get_current_task() + OFFSET_OF(task_struct, comm));

    return name == WORD('l', 'i', 'v', 'e', 'g', 'u', 'a', 'r') ||
           (name & 0xffffff) == WORD('l', 'g', '-', 0, 0, 0, 0, 0);
}

/* A later run in any directory of the work tree would obey it, but none starts in the job's own. */
INLINE bool has_policy_name(const struct file_change *change, const struct place *place)
{
    u64 name =
        lg_name_step(lg_name_step(LG_TEXT_SEED, WORD('.', 'l', 'i', 'v', 'e', 'g', 'u', 'a')),
                     WORD('r', 'd', '.', 'y', 'a', 'm', 'l', 0));

    return change->name == name && place->flags & LG_ANCHOR_WORK_TREE &&
           place->origin != ORIGIN_JOB;
}

/* Git only brings the file in line with a commit, and `chmod -R` or `cp -al` leave its text. */
GLOBAL int changes_policy(const struct file_change *change, const struct place *place)
{
    if (!change || !place || change->by_git || place->own_flags & LG_ANCHOR_GROUND ||
        change->op == LG_OP_ATTRIBUTES || change->op == LG_OP_TIMES ||
        change->op == LG_OP_LINK_FROM)
        return false;
    return place->own_flags & LG_ANCHOR_POLICY ||
           (change->op != LG_OP_UNLINK && change->op != LG_OP_MOVE_FROM);
}

INLINE bool path_objects(const struct file_change *change, const struct place *place)
{
    if (place->flags & LG_ANCHOR_PATH ||
        (place->own_flags & LG_ANCHOR_ABOVE_PATH && reroutes(change->op)))
        return true;
    return (place->own_flags & (LG_ANCHOR_POLICY | LG_ANCHOR_POLICY_NAME) ||
            has_policy_name(change, place)) &&
           changes_policy(change, place);
}
