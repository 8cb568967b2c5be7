/* Tells the database servers among the listeners, before a byte is sent. */
#pragma once

#include "core/job.h"
#include "lib/pid.h"
#include "lib/tcp_listener.h"
#include "match/names.h"
#include "subjects/databases/abi.h"

#define UNIX_BUCKETS 256

/* By the port, or by the program of the listener's holder, which may be 0. */
GLOBAL int is_database_server(u32 guard, u32 port, u64 holder)
{
    return mark_get(guard, LG_MARK_DATABASE_SERVER, port) ||
           (holder && (mark_get(guard, LG_MARK_DATABASE_SERVER, name_hash(program_name(holder))) ||
                       mark_get(guard, LG_MARK_DATABASE_SERVER,
                                name_hash(holder + OFFSET_OF(task_struct, comm)))));
}

struct path_tail {
    u64 path;
    u64 name;
    u64 hash; /* of the directory's name */
    u64 hash_so_far;
};

static long path_tail_step(u32 index, struct path_tail *tail)
{
    u8 byte = kernel_word(tail->path + index);

    if (byte == '/' && tail->name != tail->path + index)
        tail->hash = tail->hash_so_far;
    if (byte == '/')
        tail->name = tail->path + index + 1;
    tail->hash_so_far = byte == '/' ? LG_TEXT_SEED : lg_text_step(tail->hash_so_far, byte);
    return !byte;
}

/* The hash of the name of the directory around a path, or else where its last name starts. */
GLOBAL u64 path_tail_of(u64 path, u32 wants_directory)
{
    struct path_tail tail = {path, path, .hash_so_far = unknown_zero()};

    slow_loop(LG_SOCKET_PATH_BYTES, path_tail_step, &tail);
    return wants_directory ? tail.hash : tail.name;
}

static long kernel_text_step(u32 index, struct name_scan *scan)
{
    u8 byte = kernel_word(scan->address + index);

    scan->hash = byte ? lg_text_step(scan->hash, byte) : scan->hash;
    return !byte;
}

struct socket_wish {
    u64 path; /* these three are hashes */
    u64 name;
    u64 directory;
};

/*
 * A path cannot be resolved here. So a listener fits if it was bound by the very path, or has the
 * same last two names, as under /var/run for /run, or through a container's volume.
 */
GLOBAL int listener_fit(u64 sock, const struct socket_wish *wish)
{
    u64 dentry = FOLLOW(unix_sock, sock, path.dentry);

    if (!wish || READ_AT(sock_common, sock, skc_state) != TCP_LISTEN || !dentry ||
        name_hash(dentry_name(dentry)) != wish->name)
        return 0;

    u64 bound = FOLLOW(unix_sock, sock, addr) + OFFSET_OF(unix_address, name) + sizeof(u16);
    struct name_scan scan = {dentry_name(dentry_parent(dentry)), LG_TEXT_SEED};

    slow_loop(LG_SOCKET_PATH_BYTES, kernel_text_step, &scan);
    return (name_hash(bound) == wish->path) * 2 + (scan.hash == wish->directory);
}

struct socket_scan {
    struct socket_wish wish;
    u64 first_net;
    u64 net;
    u64 bucket;
    u64 link;
    u64 best;
    u64 best_fit;
};

static long socket_scan_step(u32 index __attribute__((unused)), struct socket_scan *scan)
{
    u64 node = kernel_word(scan->link), sock = node - OFFSET_OF(sock_common, skc_node);

    /* The list of namespaces has a head that is none, and whose "sockets" fail this test. */
    if (node && sock_net(sock) == scan->net) {
        u64 fit = listener_fit(sock, &scan->wish);

        scan->best = fit > scan->best_fit ? sock : scan->best;
        scan->best_fit = fit > scan->best_fit ? fit : scan->best_fit;
        scan->link = node;
        return LOOP_GO_ON;
    }
    if (scan->bucket++ == UNIX_BUCKETS) {
        scan->net = FOLLOW(net, scan->net, list.next) - OFFSET_OF(net, list);
        scan->bucket = 1;
        if (scan->best || scan->net == scan->first_net)
            return LOOP_STOP;
    }
    scan->link = FOLLOW(net, scan->net, unx.table.buckets) + (scan->bucket - 1) * sizeof(u64);
    return LOOP_GO_ON;
}

GLOBAL u64 listener_like(u64 path, u64 name)
{
    u64 net = FOLLOW(task_struct, bpf_get_current_task(), nsproxy, net_ns);
    struct socket_scan scan = {{name_hash(path), name_hash(name), path_tail_of(path, true)},
                               net,
                               net,
                               unknown_zero(),
                               0,
                               unknown_zero(),
                               unknown_zero()};

    slow_loop(1 << 20, socket_scan_step, &scan);
    return scan.best;
}

GLOBAL int is_database_socket(u32 guard, u64 name)
{
    return lg_name_is_listed(guard, names_table(guard, LG_TABLE_DATABASE_SOCKETS), name,
                             LG_SOCKET_PATH_BYTES);
}

/* The listener at an absolute path that is named as a database's socket, or 0. */
INLINE u64 database_socket_at(const struct lg_task *job, u64 path)
{
    u64 name = (u8)kernel_word(path) == '/' ? path_tail_of(path, false) : 0;

    for_each_guard(id, job)
        if (name && is_database_socket(id, name))
            return listener_like(path, name);
    return 0;
}
