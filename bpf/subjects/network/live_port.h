/*
 * The live-socket rule for IP: a job does not bind where it would get an outsider's clients. The
 * kernel lets it if both sockets have SO_REUSEPORT, or for UDP, SO_REUSEADDR. Any other bind is
 * left to fail there.
 */
#pragma once

#include "subjects/network/connect.h"

enum reuse {
    REUSE_PORT = 1 << 0,
    REUSE_ADDRESS = 1 << 1,
};

/* The ways in which the socket would share its port with a listener. */
GLOBAL int reuse_of(u64 sock)
{
    bool is_datagram = READ_AT(sock, sock, sk_type) == SOCK_DGRAM;

    return (SOCK_FLAG(sock, skc_reuseport) ? REUSE_PORT : 0) |
           (is_datagram && SOCK_FLAG(sock, skc_reuse) ? REUSE_ADDRESS : 0);
}

/* Each socket on the port gets its own copy of a multicast. */
INLINE bool listens_to_multicast(u64 sock)
{
    return FOLLOW(inet_sock, sock, mc_list) ||
           (kernel_has_ipv6() && FOLLOW(inet_sock, sock, pinet6, ipv6_mc_list));
}

INLINE bool is_multicast(const struct lg_address *address)
{
    return is_ipv4(address) ? (address->words[3] & 0xf0) == 0xe0 : (u8)address->words[0] == 0xff;
}

/* For two sockets with one port. A connected one keeps its peer's datagrams whatever is bound. */
GLOBAL int would_take_clients(u64 sock, u64 other)
{
    int device = READ_AT(sock_common, sock, skc_bound_dev_if);
    int other_device = READ_AT(sock_common, other, skc_bound_dev_if);
    int reuse = reuse_of(sock) & reuse_of(other);

    if (sock_net(sock) != sock_net(other) || (device && other_device && device != other_device))
        return false;
    if (READ_AT(sock, sock, sk_type) == SOCK_DGRAM &&
        (READ_AT(sock_common, other, skc_state) != TCP_CLOSE || listens_to_multicast(other)))
        return false;
    return reuse & REUSE_ADDRESS ||
           (reuse && READ_AT(sock, sock, sk_uid.val) == READ_AT(sock, other, sk_uid.val));
}

/* The first link of the chain that holds the UDP sockets with this port. */
INLINE u64 udp_chain(u64 sock, u32 port)
{
    u64 net = sock_net(sock);
    u64 table = bpf_core_field_exists(((struct net *)0)->ipv4.udp_table)
                    ? FOLLOW(net, net, ipv4.udp_table)
                    : FOLLOW(sock_common, sock, skc_prot, h.udp_table);
    u64 slot = (port + READ_AT(net, net, hash_mix)) & READ_AT(udp_table, table, mask);

    return FOLLOW(udp_hslot,
                  FOLLOW(udp_table, table, hash) + slot * bpf_core_type_size(struct udp_hslot),
                  head.first);
}

struct rival_search {
    const struct lg_address *address;
    const struct lg_endpoint *wanted;
    u64 link;
    u64 sock;
    u64 job_cgroup;
    u64 found;
};

static long rival_search_step(u32 index __attribute__((unused)), struct rival_search *search)
{
    u64 other = search->link - OFFSET_OF(sock_common, skc_node);

    if (!search->link || search->link & 1)
        return LOOP_STOP;
    search->link = kernel_word(search->link);
    if (READ_AT(sock_common, other, skc_num) != search->wanted->port)
        return LOOP_GO_ON;

    bool is_twin = is_bound_to(other, &search->wanted->address);

    if (!(is_twin || is_bound_to(other, search->address)) ||
        !would_take_clients(search->sock, other))
        return LOOP_GO_ON;
    /* Older ones were judged when the job bound that, so a thousand cost no more than two. */
    if (cgroup_within(sock_cgroup(other), search->job_cgroup))
        return is_twin && SOCK_FLAG(other, skc_ipv6only) == SOCK_FLAG(search->sock, skc_ipv6only);
    search->found = other;
    return LOOP_STOP;
}

/* A socket on this very address, made outside the cgroup, that would lose clients. Or 0. */
GLOBAL u64 rival_on(u64 sock, const struct lg_address *address, const struct lg_endpoint *wanted,
                    u64 job_cgroup)
{
    if (!address || !wanted)
        return 0;

    u32 port = wanted->port;
    bool is_datagram = READ_AT(sock, sock, sk_type) == SOCK_DGRAM;
    u64 chain =
        is_datagram ? udp_chain(sock, port) : tcp_listener_chain(sock_net(sock), address, port);
    struct rival_search search = {address, wanted, chain, sock, job_cgroup, 0};

    slow_loop(NET_STEPS_MAX, rival_search_step, &search);
    return is_datagram || !search.found ? search.found : held_sock(search.found);
}

/* One address takes clients from a wildcard, but a wildcard none from one address. */
INLINE u64 rival_of(u64 sock, const struct lg_endpoint *endpoint, u64 job_cgroup)
{
    const struct lg_address any4 = ipv4_address(0), any6 = {0};
    const struct lg_address *address = &endpoint->address;
    bool gets_ipv4 =
        is_ipv4(address) || (same_address(address, &any6) && !SOCK_FLAG(sock, skc_ipv6only));
    u64 rival = rival_on(sock, address, endpoint, job_cgroup);

    if (!rival && gets_ipv4)
        rival = rival_on(sock, &any4, endpoint, job_cgroup);
    if (!rival && !is_ipv4(address))
        rival = rival_on(sock, &any6, endpoint, job_cgroup);
    return rival;
}

GLOBAL int live_port_judge(u32 id, u64 sock, struct connection *binding, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !binding || !act || !rule_on(guard, LG_RULE_LIVE_SOCKET))
        return 0;

    struct lg_endpoint *endpoint = &binding->endpoint;

    if (endpoint->is_datagram &&
        (is_multicast(&endpoint->address) || mark_get(id, LG_MARK_SHARED_PORT, endpoint->port)))
        return 0;

    u64 rival = rival_of(sock, endpoint, guard->cgroup);

    if (!rival || is_own_listener(id, guard, rival, &binding->holder))
        return 0;
    process_describe(binding->holder, &endpoint->listener);
    return connection_verdict(id, LG_RULE_LIVE_SOCKET, binding, act);
}

/* Returns the hook's result. */
INLINE int bind_judge(const struct lg_task *job, u64 sock, u64 name)
{
    bool is_udp = READ_AT(sock, sock, sk_type) == SOCK_DGRAM &&
                  READ_AT(sock, sock, sk_protocol) == IPPROTO_UDP;

    if (!(is_udp || is_tcp(sock)) || !reuse_of(sock))
        return 0;

    struct draft *draft = draft_claim(sock);
    struct act act = {.scope = job->scope, .detail = LG_PORT_BOUND};

    if (!draft)
        return -ENOBUFS;

    struct lg_endpoint *endpoint = &draft->connection.endpoint;

    endpoint->is_local = true;
    endpoint->is_datagram = is_udp;
    if (endpoint_as_named(endpoint, name) && endpoint->port)
        for_each_guard(id, job)
            live_port_judge(id, sock, &draft->connection, &act);
    SCRATCH_RELEASE(draft);
    return act.refused ? -EPERM : 0;
}
