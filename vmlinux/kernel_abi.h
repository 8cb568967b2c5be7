/* Kernel constants and layouts that BTF does not carry, or that never move. */
#pragma once

typedef unsigned char __u8;
typedef unsigned short __u16;
typedef unsigned int __u32;
typedef unsigned long long __u64;
typedef short __s16;
typedef int __s32;
typedef long long __s64;
typedef __u16 __be16;
typedef __u32 __be32;
typedef __u32 __wsum;

enum {
    BPF_MAP_TYPE_HASH = 1,
    BPF_MAP_TYPE_ARRAY = 2,
    BPF_MAP_TYPE_LRU_HASH = 9,
    BPF_MAP_TYPE_RINGBUF = 27,
    BPF_F_NO_PREALLOC = 1,
    BPF_F_MMAPABLE = 1 << 10,
    BPF_ANY = 0,
    BPF_NOEXIST = 1,
    BPF_RB_AVAIL_DATA = 0,
};

enum {
    EPERM = 1,
    ENOENT = 2,
    E2BIG = 7,
    EAGAIN = 11,
    EACCES = 13,
    EFAULT = 14,
    EEXIST = 17,
    EINVAL = 22,
    ENOSPC = 28,
    ELOOP = 40,
    ENOBUFS = 105,
    ESTALE = 116,
    MAX_ERRNO = 4095,
};

enum {
    SIGCONT = 18,
    SIGTTOU = 22,
    PIDTYPE_PID = 0,
    PIDTYPE_PGID = 2,
    PIDFD_SIGNAL_PROCESS_GROUP = 4,
    CLONE_THREAD = 0x10000,
    PF_EXITING = 0x4,
    EXIT_ZOMBIE = 0x20,
    TASK_DEAD = 0x80,
};

struct queued_siginfo {
    int signo;
    int error;
    int code;
    __u32 padding[3];
    __u64 value;
};

struct iovec {
    __u64 base;
    __u64 length;
};

/* struct bpf_sock_addr. Addresses and the port are in the network's byte order. */
struct sock_addr_call {
    __u32 user_family;
    __u32 ip4;
    __u32 ip6[4];
    __u32 port;
    __u32 unused[8];
    void *sock;
};
