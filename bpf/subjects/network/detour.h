/*
 * A connection that must be read is led to the guard's relay, and looks to the client as if it
 * were not. The relay finds its entry by a ticket, which for TCP is part of the address.
 */
#pragma once

#include "core/member.h"
#include "subjects/network/live_service.h"
#include "subjects/relay/relay.h"

/* It outlasts the client, which may have gone before the relay reads what it sent. */
struct detour {
    u64 sock;
    u64 holder; /* of the listener */
    u64 sender; /* the thread that sent last */
    u32 inode;
    u32 guard;
    u32 scope;
    u32 uid;
    struct lg_process actor;
    struct lg_endpoint endpoint;
};

MAP(detours, BPF_MAP_TYPE_HASH, u32, struct detour, LG_CONNECTIONS_MAX, BPF_F_NO_PREALLOC);

/* An address from 127.64.0.0 to 127.127.255.255, in the network's byte order. */
INLINE u32 ticket_of(u32 inode)
{
    return __builtin_bswap32(0x7f400000 | (inode & 0x3fffff));
}

INLINE struct detour *detour_get(u32 ticket)
{
    return bpf_map_lookup_elem(&detours, &ticket);
}

GLOBAL int detour_note_sender(u32 inode, u32 scope)
{
    struct detour *detour = detour_get(ticket_of(inode));
    u64 task = bpf_get_current_task();

    if (!detour)
        return 0;
    detour->scope = scope;
    if (detour->sender != task) {
        detour->sender = task;
        detour->uid = bpf_get_current_uid_gid();
        process_describe(task, &detour->actor);
    }
    return 0;
}

/* Notes a send. Returns whether the relay has all the say on it. */
GLOBAL int detour_takes_send(u64 sock, u32 scope)
{
    const struct connection *connection = connection_of(sock);

    if (!connection || !connection->is_detoured)
        return false;
    detour_note_sender(connection->inode, scope_in_force(scope));
    return !load_word(address_of(connection->concerns));
}

/* The process that listens for the guard's relay in this network namespace, or 0. */
INLINE u64 relay_listening(u32 guard, u64 net)
{
    const struct lg_address any = ipv4_address(0);
    u32 port = connect_setting(guard, LG_CONNECT_RELAY_PORT);
    u64 listener = port ? tcp_listener_on(net, &any, port, 0) : 0;

    return listener && sock_inode(listener) == connect_setting(guard, LG_CONNECT_RELAY_INODE)
               ? socket_holder(listener)
               : 0;
}

static long detour_sweep_step(void *map, const u32 *ticket, const struct detour *detour)
{
    if (detour->inode != sock_inode(detour->sock))
        bpf_map_delete_elem(map, ticket);
    return LOOP_GO_ON;
}

GLOBAL int detour_add(const struct connection *connection, u64 sock, u32 guard)
{
    static const struct detour empty;

    if (!connection)
        return false;

    u32 ticket = ticket_of(connection->inode);

    if (bpf_map_update_elem(&detours, &ticket, &empty, BPF_ANY)) {
        bpf_for_each_map_elem(&detours, detour_sweep_step, NULL, 0);
        bpf_map_update_elem(&detours, &ticket, &empty, BPF_ANY);
    }

    struct detour *detour = detour_get(ticket);

    if (!detour)
        return false;
    detour->sock = sock;
    detour->inode = connection->inode;
    detour->holder = connection->holder;
    detour->guard = guard;
    bpf_probe_read_kernel(&detour->endpoint, sizeof(detour->endpoint), &connection->endpoint);
    return true;
}

/*
 * Gives the connection to the newest guard that would read it, and returns that, or 0. An outer
 * guard then judges the relay's own connection, if the relay is in its job, or else this one.
 */
GLOBAL u32 detour_begin(struct connection *connection, u64 sock, u32 scope)
{
    u32 guard = 0;

    if (!connection)
        return 0;
#pragma nounroll
    for (u64 i = 0; i < LG_NESTING_MAX; i++)
        if (connection->concerns[i] & (LG_CONCERN_DATABASE | LG_CONCERN_WEB) &&
            connection->guards[i] > guard) {
            guard = connection->guards[i];
            connection->endpoint.concerns = connection->concerns[i];
        }

    u64 relay = guard && guard_may_steer(guard) ? relay_listening(guard, connection->net) : 0;

    if (!relay || (*connection->endpoint.path && !shares_relays_root(guard)) ||
        !detour_add(connection, sock, guard))
        return 0;
#pragma nounroll
    for (u64 i = 0; i < LG_NESTING_MAX; i++)
        connection->concerns[i] *=
            connection->guards[i] != guard && !task_in_guard(relay, connection->guards[i]);
    connection->is_detoured = true;
    *SLOT(quiet_sockets, connection->inode) = 0;
    detour_note_sender(connection->inode, scope_in_force(scope));
    return guard;
}

/* Where a TCP socket is to connect instead: the ticket above the port. Or 0. */
INLINE u64 tcp_detour(const struct lg_task *job, u64 sock)
{
    struct connection *connection = connection_of(sock);

    /* Where nobody listens, a client that polls must go on failing. */
    if (!connection || (connection->endpoint.is_local && !connection->has_listener) ||
        SOCK_FLAG(sock, skc_ipv6only))
        return 0;

    u32 guard = detour_begin(connection, sock, job->scope);

    return guard ? (u64)ticket_of(connection->inode) << 32 |
                       __builtin_bswap16(connect_setting(guard, LG_CONNECT_RELAY_PORT))
                 : 0;
}

/* The guard to whose relay a Unix socket is to connect in place of the path `name`, or 0. */
INLINE u32 unix_detour(const struct lg_task *job, u64 sock, u64 name)
{
    u64 listener = database_socket_at(job, name);
    struct draft *draft = listener && job_watches_network(job) ? draft_claim(sock) : NULL;

    if (!draft)
        return 0;

    struct connection *connection = &draft->connection;

    bpf_probe_read_kernel_str(draft->asked, sizeof(draft->asked), (void *)name);
    unix_draft(job, draft, listener);
    bpf_probe_read_kernel_str(connection->endpoint.path, sizeof(draft->asked), (void *)name);

    u32 guard = detour_begin(connection, sock, job->scope);

    if (guard && !connection_enter(connection, sock))
        guard = 0;
    SCRATCH_RELEASE(draft);
    return guard;
}
