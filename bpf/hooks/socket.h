/* Unix sockets: servers that would act for the job, and D-Bus calls that change the host. */
#pragma once

#include "rules/deputy.h"
#include "rules/service_control.h"
#include "rules/signal_protected.h"

HOOK(unix_stream_connect, struct sock *client, struct sock *listener)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;

    struct act act = {.scope = job.scope, .kind = LG_KIND_CONNECT};

    for_each_guard(id, &job) {
        bus_forget(id, address_of(client));
        if (!listener_is_own(id, address_of(listener)))
            deputy_judge(id, address_of(listener), &act);
    }
    return act.refused ? -EPERM : 0;
}

/* Returns whether the guard's place in the stream moves with this send. */
GLOBAL int bus_judge(u32 id, u64 sock, u64 message, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !act)
        return false;

    struct scratch *scratch = scratch_get(scratch_claim());
    struct bus_key key = {sock, id};
    int rule = -1;

    if (!scratch) {
        act->refused |= !(guard->flags & LG_GUARD_AUDIT);
        return false;
    }

    struct bus_scan *scan = (struct bus_scan *)&scratch->event;

    scan->had_place = false;
    bus_reset(&scan->place.reader);
    if (call_breaks_signal_protected(guard, scan, &key, message))
        rule = LG_RULE_SIGNAL_PROTECTED;
    else if (breaks_service_control(guard, scan, &key, message))
        rule = LG_RULE_SERVICE_CONTROL;
    if (rule >= 0 && !server_is_own(id, sock)) {
        act_on_server(act, sock, FOLLOW(unix_sock, sock, peer));
        act->limit = address_of(scan->place.reader.member);
        verdict(id, rule, act, LG_KIND_BUS_CALL);
    }

    bool has_moved = bus_has_moved(scan);

    scratch_release(scratch);
    return has_moved;
}

INLINE int bus_judge_all(const struct lg_task *job, u64 sock, u64 message)
{
    struct act act = {.scope = job->scope, .kind = LG_KIND_BUS_CALL};
    int has_moved = false;

    for_each_guard(id, job)
        has_moved |= bus_judge(id, sock, message, &act);
    if (act.refused)
        return -EPERM;
    if (has_moved)
        for_each_guard(id, job)
            bus_keep_place(id, sock, message);
    return 0;
}

HOOK(socket_sendmsg, struct socket *socket, struct msghdr *message)
{
    struct sock *sock = socket->sk;
    struct lg_task job;

    if (!sock || sock->__sk_common.skc_family != AF_UNIX || socket->type != SOCK_STREAM ||
        !job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;

    u64 peer = FOLLOW(unix_sock, address_of(sock), peer);

    /* The peer of a socketpair or of a server has no address. */
    if (!FOLLOW(unix_sock, peer, addr))
        return 0;
    return bus_judge_all(&job, address_of(sock), address_of(message));
}
