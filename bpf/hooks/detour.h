/*
 * Leads a job's connect() to its relay, and hides that. These are attached to the root cgroup,
 * since a member of a job may be anywhere. They run after socket_connect, and refuse nothing.
 */
#pragma once

#include "subjects/containers/containers.h"
#include "subjects/network/network.h"

#define GO_ON 1

INLINE u64 tcp_detour_of(const struct sock_addr_call *call)
{
    struct lg_task job;

    return job_of_current(&job) ? tcp_detour(&job, address_of(call->sock)) : 0;
}

SEC("cgroup/connect4")
int lg_connect4(struct sock_addr_call *call)
{
    u64 relay = tcp_detour_of(call);

    if (relay) {
        call->ip4 = relay >> 32;
        call->port = relay;
    }
    return GO_ON;
}

INLINE void set_ip6(volatile struct sock_addr_call *call, struct lg_address address, u32 port)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        call->ip6[i] = address.words[i];
    call->port = port;
}

SEC("cgroup/connect6")
int lg_connect6(struct sock_addr_call *call)
{
    u64 relay = tcp_detour_of(call);

    if (relay)
        set_ip6(call, ipv4_address(relay >> 32), relay);
    return GO_ON;
}

INLINE const struct lg_endpoint *true_peer(const struct sock_addr_call *call)
{
    const struct connection *connection =
        may_be_in_job(bpf_get_current_task()) ? connection_of(address_of(call->sock)) : NULL;

    return connection && connection->is_detoured ? &connection->endpoint : NULL;
}

SEC("cgroup/getpeername4")
int lg_peer4(struct sock_addr_call *call)
{
    const struct lg_endpoint *peer = true_peer(call);

    if (peer) {
        call->ip4 = peer->address.words[3];
        call->port = __builtin_bswap16(peer->port);
    }
    return GO_ON;
}

SEC("cgroup/getpeername6")
int lg_peer6(struct sock_addr_call *call)
{
    const struct lg_endpoint *peer = true_peer(call);

    if (peer)
        set_ip6(call, peer->address, __builtin_bswap16(peer->port));
    return GO_ON;
}

extern void *bpf_cast_to_kern_ctx(void *context) __ksym __weak;
extern int bpf_sock_addr_set_sun_path(struct bpf_sock_addr_kern *call, const u8 *path,
                                      u32 size) __ksym __weak;

struct socket_path {
    u64 words[LG_SOCKET_NAME_WORDS];
};

/* Replaces the path with the relay's, if it has a detour. Returns whether it has. */
INLINE bool unix_detour_of(struct socket_path *path, u64 sock)
{
    struct lg_task job;

    if (!job_of_current(&job) || READ_AT(sock, sock, sk_type) != SOCK_STREAM)
        return false;
    if (READ_AT(sock_common, sock, skc_state) == TCP_CLOSE)
        bpf_map_delete_elem(&connections, &sock);

    u32 kind = LG_MARK_ENGINE_RELAY, guard = engine_relay_for(&job, address_of(path));

    if (!guard) {
        kind = LG_MARK_DETOUR_SOCKET;
        guard = unix_detour(&job, sock, address_of(path));
    }
    if (!guard)
        return false;
#pragma nounroll
    for (u64 i = 0; i < LG_SOCKET_NAME_WORDS; i++)
        path->words[i] = mark_get(guard, kind, i);
    return true;
}

/* Since Linux 6.7. */
SEC("cgroup/connect_unix")
int lg_connect_unix(struct sock_addr_call *context)
{
    if (!may_be_in_job(bpf_get_current_task()))
        return GO_ON;

    struct bpf_sock_addr_kern *call = bpf_cast_to_kern_ctx(context);
    u64 size = READ_AT(bpf_sock_addr_kern, address_of(call), uaddrlen) - sizeof(u16) + 1;

    barrier_var(size);

    struct socket_path *path = size <= sizeof(*path) ? SCRATCH_CLAIM(struct socket_path) : NULL;

    if (!path)
        return GO_ON;
    bpf_probe_read_kernel_str(
        path, size, (void *)(FOLLOW(bpf_sock_addr_kern, address_of(call), uaddr) + sizeof(u16)));
    if (unix_detour_of(path, address_of(context->sock)))
        bpf_sock_addr_set_sun_path(call, (u8 *)path, LG_SOCKET_NAME_BYTES);
    SCRATCH_RELEASE(path);
    return GO_ON;
}
