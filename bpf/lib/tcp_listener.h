/*
 * Finds the socket that would accept a TCP connection, in the kernel's own table of listeners. So
 * nothing has to be noted when a server starts or stops, in the job or outside it. BPF's helpers
 * for this are open only to network programs.
 */
#pragma once

#include "lib/address.h"
#include "lib/cgroup.h"

INLINE u32 rotate(u32 word, int bits)
{
    return word << bits | word >> (32 - bits);
}

/* The table is keyed by Bob Jenkins's lookup3 of the address: one word for IPv4 or a wildcard. */
GLOBAL u32 address_hash(const struct lg_address *address, u32 seed)
{
    static const int mixing[] = {4, 6, 8, 16, 19, 4}, finishing[] = {14, 11, 25, 16, 4, 14, 24};

    if (!address)
        return 0;

    bool is_long = !is_ipv4(address) && !same_address(address, &(struct lg_address){0});
    u32 start = 0xdeadbeef + seed + (is_long ? 16 : 4);
    u32 state[3] = {start, start, start};

    if (is_long) {
#pragma unroll
        for (int i = 0; i < 3; i++)
            state[i] += address->words[i];
#pragma unroll
        for (int i = 0; i < 6; i++) {
            u32 last = state[(i + 2) % 3];

            state[i % 3] = (state[i % 3] - last) ^ rotate(last, mixing[i]);
            state[(i + 2) % 3] += state[(i + 1) % 3];
        }
    }
    state[0] += address->words[3];
#pragma unroll
    for (int i = 0; i < 7; i++) {
        u32 last = state[(i + 1) % 3];

        state[(i + 2) % 3] = (state[(i + 2) % 3] ^ last) - rotate(last, finishing[i]);
    }
    return state[2];
}

GLOBAL int is_bound_to(u64 sock, const struct lg_address *address)
{
    struct sock_common *common = (void *)sock;
    struct lg_address bound;

    if (!address)
        return false;
    if (is_ipv4(address))
        return READ_AT(sock_common, sock, skc_rcv_saddr) == address->words[3] &&
               !BPF_CORE_READ_BITFIELD_PROBED(common, skc_ipv6only);
    if (!kernel_has_ipv6() || sock_family(sock) != AF_INET6)
        return false;
    bpf_probe_read_kernel(&bound, sizeof(bound),
                          (void *)(sock + OFFSET_OF(sock_common, skc_v6_rcv_saddr)));
    return same_address(&bound, address);
}

INLINE u64 sock_cgroup(u64 sock)
{
    return FOLLOW(sock, sock, sk_cgrp_data.cgroup);
}

struct listener_search {
    const struct lg_address *address;
    u64 link;
    u64 net;
    u64 port;
    u64 job_cgroup;
    u64 found;
};

static long listener_search_step(u32 index __attribute__((unused)), struct listener_search *search)
{
    u64 sock = search->link - OFFSET_OF(sock_common, skc_node);

    /* An odd link ends the chain. */
    if (!search->link || search->link & 1)
        return LOOP_STOP;
    search->link = kernel_word(search->link);
    if (READ_AT(sock_common, sock, skc_num) != search->port || sock_net(sock) != search->net ||
        !is_bound_to(sock, search->address))
        return LOOP_GO_ON;
    search->found = sock;
    return !cgroup_within(sock_cgroup(sock), search->job_cgroup);
}

/* The first link of the chain that holds the listeners on this address and port. */
INLINE u64 tcp_listener_chain(u64 net, const struct lg_address *address, u32 port)
{
    u64 table = FOLLOW(net, net, ipv4.tcp_death_row.hashinfo);
    u64 slot = (address_hash(address, READ_AT(net, net, hash_mix)) ^ port) &
               READ_AT(inet_hashinfo, table, lhash2_mask);
    u64 bucket = FOLLOW(inet_hashinfo, table, lhash2) +
                 slot * bpf_core_type_size(struct inet_listen_hashbucket);

    return FOLLOW(inet_listen_hashbucket, bucket, nulls_head.first);
}

/* With SO_REUSEPORT any of several may get the connection, so one outside the cgroup goes first. */
GLOBAL u64 tcp_listener_on(u64 net, const struct lg_address *address, u32 port, u64 job_cgroup)
{
    if (!address)
        return 0;

    struct listener_search search = {
        address, tcp_listener_chain(net, address, port), net, port, job_cgroup, 0};

    slow_loop(NET_STEPS_MAX, listener_search_step, &search);
    return search.found;
}

/* As in the kernel, a listener on the very address wins over one on all. 0 if there is none. */
INLINE u64 tcp_listener(u64 net, const struct lg_endpoint *endpoint, u64 job_cgroup)
{
    struct lg_address any = {{0, 0, is_ipv4(&endpoint->address) ? IPV4_MAPPED : 0, 0}};
    u64 sock = tcp_listener_on(net, &endpoint->address, endpoint->port, job_cgroup);

    return sock ? sock : tcp_listener_on(net, &any, endpoint->port, job_cgroup);
}

/* For Multipath TCP, as Go listens, the table has a subflow of the socket that the server holds. */
GLOBAL u64 held_sock(u64 listener)
{
    if (!bpf_core_field_exists(((struct tcp_sock *)0)->is_mptcp) ||
        !READ_AT(tcp_sock, listener, is_mptcp))
        return listener;
    return FOLLOW(mptcp_subflow_context, FOLLOW(inet_connection_sock, listener, icsk_ulp_data),
                  conn);
}
