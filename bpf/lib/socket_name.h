/* The names of a Unix socket, as text. */
#pragma once

#include "endpoint.h"
#include "lib/memory.h"

/* The path is built from its end. The second half keeps each write in bounds for the verifier. */
struct path_walk {
    u64 dentry;
    u64 mount;
    u64 root; /* the caller's */
    u64 start;
    char text[2 * LG_SOCKET_PATH_BYTES];
};

#define PATH_TOO_LONG LG_SOCKET_PATH_BYTES

GLOBAL int path_walk_advance(struct path_walk *walk)
{
    if (!walk || !walk->dentry || walk->dentry == walk->root)
        return LOOP_STOP;

    u64 mount = walk->mount, dentry = walk->dentry;

    if (dentry == FOLLOW(mount, mount, mnt.mnt_root)) {
        walk->dentry = FOLLOW(mount, mount, mnt_mountpoint);
        walk->mount = FOLLOW(mount, mount, mnt_parent);
        return walk->mount == mount;
    }

    u64 length = READ_AT(dentry, dentry, d_name.len);
    u64 start = walk->start - length - 1;

    barrier_var(length);
    barrier_var(start);
    if (length >= LG_SOCKET_PATH_BYTES || start >= LG_SOCKET_PATH_BYTES) {
        walk->start = PATH_TOO_LONG;
        return LOOP_STOP;
    }
    walk->text[start] = '/';
    bpf_probe_read_kernel(&walk->text[start + 1], length, (void *)dentry_name(dentry));
    walk->start = start;
    walk->dentry = dentry_parent(dentry);
    return LOOP_GO_ON;
}

static long path_walk_step(u32 index __attribute__((unused)), struct path_walk **walk)
{
    return path_walk_advance(*walk) != 0;
}

/* The name that it was bound by, which may be relative, or "@" and the abstract one. */
INLINE void bound_name(struct lg_endpoint *endpoint, u64 listener)
{
    u64 address = FOLLOW(unix_sock, listener, addr);
    u64 length = READ_AT(unix_address, address, len) - sizeof(u16);

    barrier_var(length);
    if (length < sizeof(endpoint->path))
        bpf_probe_read_kernel(endpoint->path, length,
                              (void *)(address + OFFSET_OF(unix_address, name) + sizeof(u16)));
    if (!endpoint->path[0])
        endpoint->path[0] = '@';
}

/* Fills in a zeroed `endpoint->path`: with the path free of symbolic links, if that fits. */
GLOBAL int socket_name(struct lg_endpoint *endpoint, u64 listener, struct path_walk *walk)
{
    if (!endpoint || !walk)
        return 0;
    walk->dentry = FOLLOW(unix_sock, listener, path.dentry);
    walk->mount = FOLLOW(unix_sock, listener, path.mnt) - OFFSET_OF(mount, mnt);
    walk->root = FOLLOW(task_struct, bpf_get_current_task(), fs, root.dentry);
    walk->start = walk->dentry ? LG_SOCKET_PATH_BYTES - 1 : PATH_TOO_LONG;
    walk->text[LG_SOCKET_PATH_BYTES - 1] = '\0';
    slow_loop(LG_SOCKET_PATH_BYTES, path_walk_step, &(struct path_walk *){walk});
    if (walk->start == PATH_TOO_LONG)
        bound_name(endpoint, listener);
    else
        bpf_probe_read_kernel_str(endpoint->path, sizeof(endpoint->path),
                                  (void *)(address_of(walk->text) + walk->start));
    return 0;
}

/*
 * The path that the caller gave to connect(), or "". It is the only one that the caller knows for a
 * server in another mount namespace, such as a container's.
 */
INLINE void asked_name(char name[LG_SOCKET_PATH_BYTES])
{
    struct syscall call = syscall_current();
    u64 size = (u32)syscall_argument(call, 2) - sizeof(u16) + 1;

    name[0] = '\0';
    barrier_var(size);
    if (SYSCALL_IS(call, CONNECT) && size <= LG_SOCKET_PATH_BYTES)
        bpf_probe_read_user_str(name, size, (void *)(syscall_argument(call, 1) + sizeof(u16)));
}
