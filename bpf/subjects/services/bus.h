/* The part of a send's hook that looks for calls to systemd, logind and keyrings. */
#pragma once

#include "core/listener.h"
#include "core/quiet.h"
#include "core/verdict.h"
#include "subjects/services/keyring.h"
#include "subjects/services/service_control.h"

/* Whether the send asks systemd to stop or change a protected unit. */
INLINE bool call_breaks_signal_protected(const struct lg_guard *guard, struct bus_scan *scan,
                                         const struct bus_key *key, u64 message)
{
    return guard->flags & LG_GUARD_UNITS && bus_find(scan, key, message, BUS_FIND_PROTECTED);
}

enum bus_news {
    BUS_HAS_MOVED = 1 << 0, /* the guard's place in the stream moves with this send */
    BUS_IS_ABSENT = 1 << 1, /* the bytes are of another protocol */
};

/* Returns a set of enum bus_news. */
GLOBAL int bus_judge(u32 id, u64 sock, u64 message, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !act)
        return 0;

    struct bus_scan *scan = SCRATCH_CLAIM(struct bus_scan);
    struct bus_key key = {sock, id};
    int rule = -1;

    if (!scan) {
        act->refused |= !(guard->flags & LG_GUARD_AUDIT);
        return 0;
    }
    scan->had_place = scan->is_foreign = false;
    bus_reset(&scan->place.reader);
    if (call_breaks_signal_protected(guard, scan, &key, message))
        rule = LG_RULE_SIGNAL_PROTECTED;
    else if (breaks_service_control(guard, scan, &key, message))
        rule = LG_RULE_SERVICE_CONTROL;
    else if (call_breaks_keyring(guard, scan, &key, message))
        rule = LG_RULE_KEYRING;
    if (rule >= 0 && !server_is_own(id, sock)) {
        act_on_server(act, sock, FOLLOW(unix_sock, sock, peer));
        act->limit = address_of(scan->place.reader.member);
        act->weight = rule == LG_RULE_KEYRING ? keyring_weight(id) : ACT_FIRM;
        verdict(id, rule, act, LG_KIND_BUS_CALL);
    }

    int news = (bus_has_moved(scan) ? BUS_HAS_MOVED : 0) | (scan->is_foreign ? BUS_IS_ABSENT : 0);

    SCRATCH_RELEASE(scan);
    return news;
}

/*
 * Returns a set of enum outcome. Only a connection's first send can show that it is no bus: after a
 * short write, a bus looks like another protocol too.
 */
INLINE int bus_judge_all(const struct lg_task *job, u64 sock, u64 message, bool is_first)
{
    struct act act = {.scope = job->scope, .kind = LG_KIND_BUS_CALL};
    int news = 0;

    for_each_guard(id, job)
        news |= bus_judge(id, sock, message, &act);
    if (act.refused)
        return OUTCOME_REFUSE;
    if (news & BUS_HAS_MOVED)
        for_each_guard(id, job)
            bus_keep_place(id, sock, message);
    return is_first && news & BUS_IS_ABSENT ? 0 : OUTCOME_WATCH;
}
