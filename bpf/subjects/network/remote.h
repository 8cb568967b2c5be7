/* The remote rule: to other machines, a job sends only what is allowed, or fetches. */
#pragma once

#include "core/contained.h"
#include "lib/address.h"
#include "subjects/containers/containers.h"
#include "subjects/network/connection.h"
#include "subjects/network/web.h"

INLINE bool is_home_net(u32 guard, u64 net)
{
    return READ_AT(net, net, ns.inum) == connect_setting(guard, LG_CONNECT_HOME_NET);
}

INLINE bool remote_port_is_open(u32 id, u32 port)
{
    return port_uses(id, port) & LG_PORT_OPEN || may_fetch_on(id, port, LG_PORT_FETCH);
}

/* For TCP to an address that is not this machine's, and not allowed. A set of enum lg_concern. */
GLOBAL int remote_concerns(u32 id, u32 port, u32 standing)
{
    bool is_named = standing & LG_ADDRESS_NAMED;

    if (!guard_has_rule(id, LG_RULE_REMOTE))
        return !is_named && guard_has_rule(id, LG_RULE_DATABASE) && is_database_server(id, port, 0)
                   ? LG_CONCERN_DATABASE
                   : 0;
    if (remote_port_is_open(id, port))
        return 0;
    return (is_named ? 0 : LG_CONCERN_REMOTE) |
           (!(standing & LG_ADDRESS_SILENT) && needs_name(id, port, standing) ? LG_CONCERN_WEB : 0);
}

/*
 * A socket has memory set aside once a datagram has come for it. No answer can come before a send,
 * so one that has it and is not connected is a server's.
 */
INLINE bool is_replying(u64 sock)
{
    return READ_AT(sock_common, sock, skc_state) == TCP_CLOSE &&
           READ_AT(sock, sock, sk_forward_alloc) != 0;
}

GLOBAL int datagram_breaks_remote(u32 id, const struct connection *connection)
{
    struct lg_guard *guard = network_guard(id);

    if (!guard || !connection || !rule_on(guard, LG_RULE_REMOTE))
        return false;

    u32 port = connection->endpoint.port;
    u32 enough = LG_ADDRESS_ALLOWED | (port == HTTPS_PORT ? 0 : LG_ADDRESS_NAMED);

    if (remote_port_is_open(id, port) || address_standing(id, &connection->endpoint) & enough ||
        container_serves(id, &connection->endpoint, false) ||
        net_has_address(connection->net, &connection->endpoint.address))
        return false;
    return !is_home_net(id, net_with_address(&connection->endpoint.address, 0));
}

/* For all that is sent over IP but TCP. Returns a set of enum outcome. */
INLINE int datagram_judge(const struct lg_task *job, u64 sock, u64 name)
{
    if (!job_watches_network(job) || is_replying(sock))
        return 0;

    struct draft *draft = draft_claim(sock);
    struct act act = {.scope = job->scope};
    int outcome = 0;

    if (!draft)
        return OUTCOME_REFUSE;

    struct lg_endpoint *endpoint = &draft->connection.endpoint;
    bool leads_away = (endpoint_from_name(endpoint, name) || endpoint_from_sock(endpoint, sock)) &&
                      !is_loopback(&endpoint->address);

    endpoint->is_datagram = true;
    if (READ_AT(sock, sock, sk_protocol) != IPPROTO_UDP)
        endpoint->port = 0;
    /* QUIC hides the host's name. A client that is refused it goes on over TCP. */
    if (endpoint->port == HTTPS_PORT)
        act.weight = ACT_QUIET;
    for_each_guard(id, job)
        if (leads_away && datagram_breaks_remote(id, &draft->connection)) {
            connection_verdict(id, LG_RULE_REMOTE, &draft->connection, &act);
            /* A waiver ends with its scope. */
            outcome = act.scope ? OUTCOME_WATCH : 0;
        }
    SCRATCH_RELEASE(draft);
    return act.refused ? OUTCOME_REFUSE : outcome;
}
