/* Unix sockets: servers that would act for the job, and D-Bus calls that change the host. */
#pragma once

#include "lib/bus_stream.h"
#include "lib/pid.h"
#include "lib/place.h"
#include "state/verdict.h"

/* A connected socket keeps the `struct pid` of whoever called listen(), even after its exit. */
INLINE u64 listener_key(u64 pid)
{
    return pid * LG_PLACE_FACTOR + READ_AT(pid, pid, numbers[0].nr);
}

INLINE bool is_abstract(u64 listener)
{
    return !FOLLOW(unix_sock, listener, path.dentry);
}

GLOBAL int is_deputy_address(u32 guard, u64 address)
{
    /* The name follows the family and a NUL, and has no NUL of its own to end it. */
    u64 start = address + OFFSET_OF(unix_address, name) + sizeof(u16) + 1;
    u64 length = READ_AT(unix_address, address, len) - sizeof(u16) - 1;
    char name[sizeof(struct sockaddr_un) + sizeof(u64)] = {0};

    barrier_var(length);
    if (length > sizeof(struct sockaddr_un))
        return false;
    bpf_probe_read_kernel(name, length, (void *)start);
    return mark_get(guard, LG_MARK_DEPUTY_ADDRESS, name_hash(address_of(name))) != 0;
}

GLOBAL int is_deputy_path(u32 guard, u64 dentry)
{
    struct place place;

    place_locate(guard, dentry, &place);
    return place.all_flags & LG_ANCHOR_DEPUTY;
}

INLINE bool is_deputy(u32 guard, u64 listener, u64 server)
{
    if (server &&
        (mark_get(guard, LG_MARK_DEPUTY_PROGRAM, name_hash(program_name(server))) ||
         mark_get(guard, LG_MARK_DEPUTY_PROGRAM, name_hash(server + OFFSET_OF(task_struct, comm)))))
        return true;
    if (is_abstract(listener))
        return is_deputy_address(guard, FOLLOW(unix_sock, listener, addr));
    return is_deputy_path(guard, FOLLOW(unix_sock, listener, path.dentry));
}

GLOBAL int connect_judge(u32 id, u64 listener, struct act *act)
{
    struct lg_guard *guard = guard_get(id);
    u64 pid = FOLLOW(sock, listener, sk_peer_pid);

    if (!guard || !act)
        return 0;
    if (task_in_guard(act->task, id) ||
        cgroup_within(FOLLOW(sock, listener, sk_cgrp_data.cgroup), guard->cgroup)) {
        if (!made_get(id, MADE_LISTENER, listener_key(pid)))
            made_set(id, MADE_LISTENER, listener_key(pid), true);
        return 0;
    }
    if (!rule_on(guard, LG_RULE_DEPUTY) || !is_deputy(id, listener, act->task))
        return 0;
    act->part = 0;
    return verdict(id, LG_RULE_DEPUTY, act, LG_KIND_CONNECT);
}

SEC("lsm/unix_stream_connect")
int lg_connect(u64 *arguments)
{
    u64 listener = address_of((void *)arguments[1]);
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    bus_forget(address_of((void *)arguments[0]));

    struct act act = {
        .task = pid_task(FOLLOW(sock, listener, sk_peer_pid)),
        .source = FOLLOW(unix_sock, listener, addr),
        .detail = is_abstract(listener),
        .scope = job.scope,
        .kind = LG_KIND_CONNECT,
    };

    for_each_guard(id, &job)
        connect_judge(id, listener, &act);
    return act.refused ? -EPERM : 0;
}

GLOBAL int bus_judge(u32 id, u64 pid, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !act || !rule_on(guard, LG_RULE_SERVICE_CONTROL))
        return 0;
    if (task_in_guard(act->task, id) || made_get(id, MADE_LISTENER, listener_key(pid)))
        return 0;
    act->part = 0;
    return verdict(id, LG_RULE_SERVICE_CONTROL, act, LG_KIND_BUS_CALL);
}

/* Returns true if the call is refused. */
GLOBAL int bus_judge_all(const struct lg_task *job, u64 sock, const struct bus_call *call)
{
    if (!job || !call)
        return 0;

    u64 pid = FOLLOW(sock, sock, sk_peer_pid);
    u64 peer = FOLLOW(unix_sock, sock, peer);
    struct act act = {
        .task = pid_task(pid),
        .source = FOLLOW(unix_sock, peer, addr),
        .limit = address_of(call),
        .detail = is_abstract(peer),
        .scope = job->scope,
        .kind = LG_KIND_BUS_CALL,
    };

    for_each_guard(id, job)
        bus_judge(id, pid, &act);
    return act.refused;
}

SEC("lsm/socket_sendmsg")
int lg_send(u64 *arguments)
{
    struct socket *socket = (struct socket *)arguments[0];
    struct sock *sock = socket->sk;
    struct lg_task job;

    if (!sock || sock->__sk_common.skc_family != AF_UNIX || socket->type != SOCK_STREAM ||
        !job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;

    u64 address = address_of(sock);
    u64 peer = FOLLOW(unix_sock, address, peer);
    u64 message = address_of((void *)arguments[1]);
    struct bus_call call = {0};

    /* The peer of a socketpair or of a server has no address. */
    if (!FOLLOW(unix_sock, peer, addr) || !bus_read_send(address, message, job.guards[0], &call))
        return 0;
    if (bus_judge_all(&job, address, &call))
        return -EPERM;
    bus_read_send(address, message, job.guards[0], NULL);
    return 0;
}
