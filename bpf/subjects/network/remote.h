/* The remote rule: to other machines, a job sends only on the ports for downloads and names. */
#pragma once

#include "core/contained.h"
#include "lib/address.h"
#include "subjects/containers/containers.h"
#include "subjects/network/connect_allow.h"
#include "subjects/network/connection.h"

INLINE bool is_home_net(u32 guard, u64 net)
{
    return READ_AT(net, net, ns.inum) == connect_setting(guard, LG_CONNECT_HOME_NET);
}

/* For an address that is not this machine's, and not allowed. Returns a set of enum concern. */
INLINE int remote_concerns(u32 id, const struct lg_guard *guard, u16 port)
{
    if (rule_on(guard, LG_RULE_REMOTE))
        return mark_get(id, LG_MARK_CONNECT_OPEN_PORT, port) ? 0 : CONCERN_REMOTE;
    return rule_on(guard, LG_RULE_DATABASE) && is_database_server(id, port, 0) ? CONCERN_DATABASE
                                                                               : 0;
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

    if (!guard || !connection ||
        remote_concerns(id, guard, connection->endpoint.port) != CONCERN_REMOTE ||
        address_allowed(id, &connection->endpoint) ||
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
    for_each_guard(id, job)
        if (leads_away && datagram_breaks_remote(id, &draft->connection)) {
            connection_verdict(id, LG_RULE_REMOTE, &draft->connection, &act);
            /* A waiver ends with its scope. */
            outcome = act.scope ? OUTCOME_WATCH : 0;
        }
    SCRATCH_RELEASE(draft);
    return act.refused ? OUTCOME_REFUSE : outcome;
}
