/* Answers what a relay asks about a connection that was led to it. */
#pragma once

#include "subjects/network/detour.h"

/* For the relay's end. A Unix socket holds on to its peer, so that keeps its address. */
GLOBAL u32 ticket_of_accepted(u64 sock)
{
    if (sock_family(sock) != AF_UNIX)
        return READ_AT(sock_common, sock, skc_rcv_saddr);

    u64 client = FOLLOW(unix_sock, sock, peer);
    const struct connection *connection = bpf_map_lookup_elem(&connections, &client);

    return connection && connection->is_detoured ? ticket_of(connection->inode) : 0;
}

INLINE u64 detour_sender(const struct detour *detour)
{
    u64 task = detour->sender;

    return READ_AT(task_struct, task, tgid) == (int)detour->actor.pid ? task : 0;
}

/* In the relay's PID namespace. */
INLINE u32 local_pid_of(u64 task)
{
    u32 level = READ_AT(task_struct, bpf_get_current_task(), thread_pid, level);
    u64 number = pid_number_at(FOLLOW(task_struct, task, group_leader, thread_pid), level);

    return FOLLOW(upid, number, ns) == current_pid_namespace() ? READ_AT(upid, number, nr) : 0;
}

/* Returns whether the act may pass. */
GLOBAL int detour_verdict(const struct detour *detour, const struct lg_relay_request *request)
{
    if (!detour || !request)
        return false;

    u32 guard = request->guard, rule = request->object % LG_BUILTIN_RULES;
    u64 holder = detour->holder, sender = detour_sender(detour);
    struct act act = {.scope = detour->scope, .detail = request->detail, .kind = LG_KIND_ENDPOINT};

    if (!guard_has_rule(guard, rule))
        return true;

    bool passes = guard_audits(guard) || scope_waives(act.scope, guard, rule);

    if (request->op == LG_DETOUR_WOULD_PASS || (request->op == LG_DETOUR_JUDGE_AGAIN && passes))
        return passes;
    act.weight = request->op == LG_DETOUR_REMARK ? ACT_REMARK : ACT_FIRM;
    act.task =
        READ_AT(task_struct, holder, tgid) == (int)detour->endpoint.listener.pid ? holder : 0;
    /* Each request is a call of its own, however like the last one it looks. */
    forget_last_verdict(guard);

    int buffer = relay_verdict(guard, rule, &act);
    struct scratch *scratch = buffer < 0 ? NULL : scratch_get(buffer);

    if (scratch) {
        relay_describe_client(buffer, sender, request);
        scratch->event.head.actor = detour->actor;
        scratch->event.head.uid = detour->uid;
        append_endpoint(buffer, address_of(&detour->endpoint), request->texts[0], true);
        append_cgroups(buffer, task_cgroup(act.task), 0);
        event_end_and_queue(buffer, act.scope);
    }
    return !act.refused;
}

/* Returns an enum lg_relay_answer. */
INLINE int detour_serve_relay(const struct lg_relay_request *request)
{
    u32 ticket = ticket_of_accepted(sock_of_descriptor(request->socket));
    const struct detour *detour = detour_get(ticket);

    if (!detour || detour->guard != request->guard)
        return LG_RELAY_NO;
    switch (request->op) {
    case LG_DETOUR_ENDPOINT:
        return LG_RELAY_BYTE + (u8)kernel_word(address_of(&detour->endpoint) +
                                               request->value % sizeof(detour->endpoint));
    case LG_DETOUR_SENDER:
        return LG_RELAY_BYTE + (u8)(local_pid_of(detour_sender(detour)) >> request->value % 4 * 8);
    case LG_DETOUR_END:
        return relay_yes_if(!bpf_map_delete_elem(&detours, &ticket));
    default:
        return relay_yes_if(detour_verdict(detour, request));
    }
}
