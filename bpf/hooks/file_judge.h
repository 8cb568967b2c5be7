/* One guard's judgement of one change: it finds the place, and asks the rules in turn. */
#pragma once

#include "subjects/files/files.h"
#include "subjects/git/git.h"
#include "subjects/work/work.h"

INLINE bool ask_write_outside(u32 guard, struct file_change *change, struct place *place,
                              u32 traits)
{
    if (!write_outside_objects(guard, change, place, traits) || current_is_protected(guard) ||
        is_keeper() || agent_may_write(guard, change, place))
        return false;
    if (!(traits & CAN_BE_GITS) ||
        !(is_index_refresh(change) || (traits & CAN_WRITE && is_futile_chmod(change))))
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

    if (agent_git_is_free(id, change, &place))
        rules_on &= 1U << LG_RULE_PATH | 1U << LG_RULE_PRECIOUS | 1U << LG_RULE_LIVE_SOCKET;
    if (place.flags & LG_ANCHOR_OURS && is_own_verb())
        rules_on = 0;

    bool decided =
        ASK(path, PATH) || ASK(checkout, CHECKOUT, traits) || ASK(precious, PRECIOUS) ||
        (traits & CAN_REMOVE && (ASK(uncommitted, UNCOMMITTED) || ASK(live_socket, LIVE_SOCKET))) ||
        ASK(write_outside, WRITE_OUTSIDE, traits);
    int origin = ORIGIN_UNKNOWN;

    if (!(traits & CAN_REMOVE) && traits & (CAN_MAKE_FILE | CAN_CHANGE_ORIGIN))
        note_copy(id, change);
    if (traits & CAN_CHANGE_ORIGIN && !change->refused && place_has_origins(&place) &&
        origin_matters(change))
        origin = origin_note(id, change, &place);
    if (traits & CAN_REMOVE)
        note_refused_removal(change);
    if (traits & (CAN_WRITE | CAN_CHANGE_ORIGIN) && !change->refused)
        note_change(id, change, &place);
    else if (traits & CAN_MAKE_FILE && !change->refused)
        note_creation(id, change, &place);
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
