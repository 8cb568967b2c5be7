/* One guard's judgement of one change: it finds the place, and asks the rules in turn. */
#pragma once

#include "rules/checkout.h"
#include "rules/live_socket.h"
#include "rules/path.h"
#include "rules/uncommitted.h"
#include "rules/write_outside.h"
#include "state/file_change.h"
#include "state/protected.h"
#include "state/read_instead.h"
#include "state/verdict.h"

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
        .detail = change->op == LG_OP_MOVE_FROM && !change->other ? LG_OP_RMDIR : change->op,
        .kind = LG_KIND_FILE,
        /* An open creates, then opens, then truncates. */
        .stage = change->op == LG_OP_TRUNCATE ? 2 : change->op == LG_OP_WRITE,
        .part = change->part++,
        .refused = change->refused,
        .weight = weigh_refusal(guard, change->op, place->hash),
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

/* A CI runner lives in the cgroup of its jobs, and keeps its own files. Its children are judged. */
INLINE bool current_is_protected(u32 guard)
{
    return pid_protected(bpf_get_current_task(), guard);
}

INLINE bool ask_uncommitted(u32 guard, struct file_change *change, struct place *place)
{
    return uncommitted_objects(guard, change, place) && !current_is_protected(guard) &&
           file_decide(guard, LG_RULE_UNCOMMITTED, LG_ANCHORS_OF_SURVEY, change, place);
}

INLINE bool ask_live_socket(u32 guard, struct file_change *change, struct place *place)
{
    u64 sock = live_socket_at(guard, change);

    if (!sock || current_is_protected(guard))
        return false;
    place->listener = listening_task(sock);
    return file_decide(guard, LG_RULE_LIVE_SOCKET, LG_ANCHOR_LANDMARK, change, place);
}

INLINE bool ask_write_outside(u32 guard, struct file_change *change, struct place *place,
                              u32 traits)
{
    if (!write_outside_objects(guard, change, place, traits) || current_is_protected(guard))
        return false;
    if (!(traits & CAN_BE_GITS) || !is_index_refresh(change))
        return file_decide(guard, LG_RULE_WRITE_OUTSIDE, LG_ANCHOR_LANDMARK, change, place);
    change->refused |= !guard_audits(guard);
    return true;
}

#define ASK(name, RULE, ...)                                                                       \
    (rules_on & 1U << LG_RULE_##RULE && ask_##name(id, change, &place, ##__VA_ARGS__))
#define DECIDED 0xff

/* Returns DECIDED, or else the name's origin if it lies in a work tree. */
INLINE int judge_change(u32 id, struct file_change *change, u32 traits)
{
    const struct lg_guard *guard = guard_get(id);
    struct place place;

    if (!guard || !change)
        return DECIDED;
    place_find(place_edition(guard, id), change, &place, traits);

    u32 rules_on =
        guard->rules_on & (change->task_flags & LG_TASK_CONTAINED ? CONTAINER_RULES : ~0U);

    if (change->by_git && place.git_flags && git_is_trusted(id))
        rules_on &= 1U << LG_RULE_PATH | 1U << LG_RULE_LIVE_SOCKET;
    if (place.flags & LG_ANCHOR_OURS && is_own_verb())
        rules_on = 0;

    bool decided =
        ASK(path, PATH) || ASK(checkout, CHECKOUT, traits) ||
        (traits & CAN_REMOVE && (ASK(uncommitted, UNCOMMITTED) || ASK(live_socket, LIVE_SOCKET))) ||
        ASK(write_outside, WRITE_OUTSIDE, traits);
    int origin = ORIGIN_UNKNOWN;

    if (!(traits & CAN_REMOVE) && traits & (CAN_MAKE_FILE | CAN_CHANGE_ORIGIN))
        note_copy(id, change);
    if (traits & CAN_CHANGE_ORIGIN && !change->refused && place.git_flags == LG_ANCHOR_WORK_TREE &&
        origin_matters(change))
        origin = origin_note(id, change, &place, copy_number > 0);
    return decided ? DECIDED : origin;
}

/* A constant in each hook, so the compiler turns the call into a direct one. */
struct judge {
    int (*ask)(u32 guard, struct file_change *change);
    u32 traits;
};

#define JUDGE(name, traits)                                                                        \
    GLOBAL int name##_ask(u32 guard, struct file_change *change)                                   \
    {                                                                                              \
        return judge_change(guard, change, (traits));                                              \
    }                                                                                              \
    INLINE struct judge name##_judge(void)                                                         \
    {                                                                                              \
        return (struct judge){name##_ask, (traits)};                                               \
    }

JUDGE(xattr, 0)
JUDGE(node, CAN_MAKE_FILE)
JUDGE(setattr, CAN_BE_GITS | CAN_WRITE)
JUDGE(create, CAN_BE_GITS | CAN_MAKE_FILE)
JUDGE(name, CAN_BE_GITS | CAN_CHANGE_ORIGIN | CAN_MAKE_LOCK)
JUDGE(link, CAN_BE_GITS | CAN_CHANGE_ORIGIN | CAN_MAKE_FILE)
JUDGE(open, CAN_BE_GITS | CAN_CHANGE_ORIGIN | CAN_MAKE_FILE | CAN_WRITE)
JUDGE(unlink, CAN_BE_GITS | CAN_CHANGE_ORIGIN | CAN_REMOVE)
JUDGE(rename, CAN_BE_GITS | CAN_CHANGE_ORIGIN | CAN_REMOVE | CAN_MAKE_FILE)
