/* The live-socket rule: a Unix socket on which an outsider listens keeps its name. */
#pragma once

#include "core/job.h"
#include "lib/pid.h"
#include "subjects/files/change.h"

/* The kernel files a bound socket under the low bits of its inode's number. */
#define UNIX_HASH_MASK 255

/* An inode does not lead to its socket, so this looks through each network namespace. */
struct socket_search {
    u64 inode;
    u64 first_net;
    u64 net;
    u64 link; /* the address of the pointer to the next socket */
};

INLINE u64 bucket_of(u64 net, u64 inode)
{
    return FOLLOW(net, net, unx.table.buckets) +
           (READ_AT(inode, inode, i_ino) & UNIX_HASH_MASK) * sizeof(u64);
}

/* An accepted connection has the path too. A datagram socket listens by being bound. */
GLOBAL int listens_at(u64 sock, u64 inode)
{
    return FOLLOW(unix_sock, sock, path.dentry, d_inode) == inode &&
           (READ_AT(sock, sock, __sk_common.skc_state) == TCP_LISTEN ||
            READ_AT(sock, sock, sk_type) == SOCK_DGRAM);
}

static long socket_search_step(u32 index __attribute__((unused)), struct socket_search *search)
{
    u64 node = kernel_word(search->link);
    u64 sock = node - OFFSET_OF(sock, __sk_common.skc_node);

    /* The list of namespaces has a head that is none, and whose "sockets" fail this test. */
    if (node && FOLLOW(sock, sock, __sk_common.skc_net.net) == search->net) {
        search->link = node;
        return listens_at(sock, search->inode) != 0;
    }
    search->net = FOLLOW(net, search->net, list.next) - OFFSET_OF(net, list);
    search->link = search->net == search->first_net ? 0 : bucket_of(search->net, search->inode);
    return !search->link;
}

/* The socket that listens at this inode, or 0. */
GLOBAL u64 listener_at(u64 inode)
{
    u64 net = FOLLOW(task_struct, bpf_get_current_task(), nsproxy, net_ns);
    struct socket_search search = {inode, net, net, bucket_of(net, inode)};

    slow_loop(1 << 20, socket_search_step, &search);
    return search.link ? search.link - OFFSET_OF(sock, __sk_common.skc_node) : 0;
}

/* 0 for a datagram socket, or if the process that called listen() has gone. */
GLOBAL u64 listening_task(u64 sock)
{
    return pid_task(FOLLOW(sock, sock, sk_peer_pid));
}

GLOBAL int listens_in_job(u32 id, u64 sock)
{
    struct lg_guard *guard = guard_get(id);
    const struct lg_task *entry = task_entry(listening_task(sock));

    return !guard || (entry && job_has(entry, id)) ||
           cgroup_within(FOLLOW(sock, sock, sk_cgrp_data.cgroup), guard->cgroup);
}

GLOBAL u64 inode_of(u64 dentry)
{
    return FOLLOW(dentry, dentry, d_inode);
}

/* The outsider's socket that would lose its name, or 0. */
INLINE u64 live_socket_at(u32 guard, const struct file_change *change)
{
    u64 sock = change->is_socket ? listener_at(inode_of(change->dentry)) : 0;

    return sock && !listens_in_job(guard, sock) ? sock : 0;
}
