/* Notes, as a connection is made, which rules a send on it would concern. */
#pragma once

#include "subjects/network/live_service.h"
#include "subjects/network/remote.h"

/* How many namespaces with one address are tried, since containers reuse addresses. */
#define NETS_PER_ADDRESS 4

/* For a listener on this machine that is not the job's, or for none. */
INLINE int local_concerns(u32 id, struct connection *connection, u64 holder, u32 standing)
{
    u32 port = connection->endpoint.port;

    if (standing & LG_ADDRESS_NAMED || may_fetch_on(id, port, LG_PORT_FETCH | LG_PORT_PROXY))
        return 0;

    u32 concerns = live_service_concerns(id, connection, holder);

    return concerns & LG_CONCERN_LIVE_SERVICE ? concerns | local_web_concerns(id, port) : concerns;
}

/*
 * This machine is the socket's network namespace and the guard's. Any other counts as another
 * machine, unless the listener there is the job's own.
 */
GLOBAL int tcp_concerns(u32 id, struct connection *connection)
{
    struct lg_guard *guard = network_guard(id);

    if (!connection || !guard)
        return 0;

    const struct lg_endpoint *endpoint = &connection->endpoint;
    u32 standing = address_standing(id, endpoint);

    if (standing & LG_ADDRESS_ALLOWED)
        return 0;

    bool is_here =
        is_loopback(&endpoint->address) || net_has_address(connection->net, &endpoint->address);
    u64 net = is_here ? connection->net : net_with_address(&endpoint->address, 0);

    if (container_serves(id, endpoint, is_here))
        return 0;
    /* In a namespace, we can see whether anyone would answer. */
    if (net)
        standing |= LG_ADDRESS_SILENT;
        /* The counter is wide, since the verifier loses track of a narrow one that is spilled. */
#pragma nounroll
    for (u64 i = 0; net && i < NETS_PER_ADDRESS; i++) {
        u64 listener = tcp_listener(net, endpoint, guard->cgroup), holder = 0;
        bool is_local = is_here || is_home_net(id, net);

        if (is_local && port_uses(id, endpoint->port) & LG_PORT_LOCAL)
            return 0;
        if (listener && is_own_listener(id, guard, held_sock(listener), &holder))
            return 0;
        if (is_local) {
            connection->has_listener = listener != 0;
            return local_concerns(id, connection, holder, standing);
        }
        if (listener)
            standing &= ~LG_ADDRESS_SILENT;
        net = net_with_address(&endpoint->address, net);
    }
    return remote_concerns(id, endpoint->port, standing);
}

/* Returns the hook's result. */
INLINE int tcp_connect_rule(const struct lg_task *job, u64 sock, u64 name)
{
    if (READ_AT(sock_common, sock, skc_state) != TCP_CLOSE || !job_watches_network(job))
        return 0;

    struct draft *draft = draft_claim(sock);
    u32 concerns = 0;

    if (!draft)
        return -ENOBUFS;
    if (endpoint_from_name(&draft->connection.endpoint, name))
        for_each_guard(id, job) {
            draft->connection.guards[at_] = id;
            concerns |= draft->connection.concerns[at_] = tcp_concerns(id, &draft->connection);
        }
    return draft_finish(draft, sock, concerns, job->scope);
}

INLINE bool is_tcp(u64 sock)
{
    u16 protocol = READ_AT(sock, sock, sk_protocol);

    return READ_AT(sock, sock, sk_type) == SOCK_STREAM &&
           (protocol == IPPROTO_TCP || protocol == IPPROTO_MPTCP);
}

GLOBAL int unix_connect_rule(const struct lg_task *job, u64 sock, u64 listener)
{
    if (!job || READ_AT(sock, sock, sk_type) != SOCK_STREAM || !job_watches_network(job))
        return 0;

    struct draft *draft = draft_claim(sock);

    if (!draft)
        return -ENOBUFS;
    asked_name(draft->asked);
    return draft_finish(draft, sock, unix_draft(job, draft, listener), job->scope);
}
