/* The verdict on a change to a file, and the files' own rules as the hooks ask them. */
#pragma once

#include "core/protected.h"
#include "core/verdict.h"
#include "subjects/files/file_change.h"
#include "subjects/files/live_socket.h"
#include "subjects/files/path.h"
#include "subjects/files/read_instead.h"

GLOBAL int file_verdict(u32 guard, u32 rule, struct file_change *change, const struct place *place)
{
    if (!change || !place)
        return true;

    struct act act = {
        .task = rule == LG_RULE_LIVE_SOCKET ? place->listener : 0,
        .source = change->dentry,
        .limit = place->shown.dentry,
        .anchor = place->shown.hash,
        .scope = change->scope,
        /* A tree that is deleted at one stroke moves to nowhere. */
        .detail = (change->op == LG_OP_MOVE_FROM && !change->other ? LG_OP_RMDIR : change->op) |
                  place->reason << LG_REASON_SHIFT,
        .kind = LG_KIND_FILE,
        /* An open creates, then opens, then truncates. */
        .stage = change->op == LG_OP_TRUNCATE ? 2 : change->op == LG_OP_WRITE,
        .part = change->part++,
        .refused = change->refused,
        .weight = place->is_remark ? ACT_REMARK : weigh_refusal(guard, change->op, place->hash),
    };
    bool decided = verdict(guard, rule, &act, LG_KIND_FILE);

    change->refused = act.refused;
    return decided;
}

/* The event spells the path from the nearest of `anchors`. Without any, the name is one itself. */
INLINE bool file_decide(u32 guard, u32 rule, u32 anchors, struct file_change *change,
                        struct place *place)
{
    place->shown = (struct anchor){change->dentry, place->hash};
    if (anchors)
        place_trace(guard, &place->shown, anchors, 0);
    return file_verdict(guard, rule, change, place);
}

/*
 * Each ask_ function returns true once the call has its verdict from this guard. A rule that a
 * scope has waived leaves it to the next.
 */
INLINE bool ask_path(u32 guard, struct file_change *change, struct place *place)
{
    u32 anchors = place->flags & LG_ANCHOR_PATH;

    if (!path_objects(change, place))
        return false;
    return file_decide(guard, LG_RULE_PATH,
                       anchors || place->own_flags ? anchors : LG_ANCHOR_WORK_TREE, change, place);
}

/* A CI runner lives in the cgroup of its jobs, and keeps its own files. Its children are judged. */
INLINE bool current_is_protected(u32 guard)
{
    return pid_protected(bpf_get_current_task(), guard);
}

INLINE bool ask_live_socket(u32 guard, struct file_change *change, struct place *place)
{
    u64 sock = live_socket_at(guard, change);

    if (!sock || current_is_protected(guard))
        return false;
    place->listener = listening_task(sock);
    return file_decide(guard, LG_RULE_LIVE_SOCKET, LG_ANCHOR_LANDMARK, change, place);
}
