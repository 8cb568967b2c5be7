/* Kernel constants and layouts that BTF does not carry, or that never move on x86-64. */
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
    EAGAIN = 11,
    EACCES = 13,
    EFAULT = 14,
    EEXIST = 17,
    EINVAL = 22,
    ENOSPC = 28,
    ELOOP = 40,
    MAX_ERRNO = 4095,
};

enum {
    SIGCONT = 18,
    SIGTTOU = 22,
    PIDTYPE_PID = 0,
    PIDTYPE_PGID = 2,
    PIDFD_SIGNAL_PROCESS_GROUP = 4,
    PF_EXITING = 0x4,
    EXIT_ZOMBIE = 0x20,
    TASK_DEAD = 0x80,
    TS_COMPAT = 0x2,
};

enum {
    O_ACCMODE = 0x3,
    O_TRUNC = 0x200,
    FMODE_CREATED = 0x100000,
    MAY_WRITE = 0x2,
    ATTR_MODE = 0x1,
    ATTR_UID = 0x2,
    ATTR_GID = 0x4,
    ATTR_SIZE = 0x8,
    RENAME_EXCHANGE = 0x2,
    S_IFMT = 0170000,
    S_IFREG = 0100000,
    CGROUP2_SUPER_MAGIC = 0x63677270,
    AF_UNIX = 1,
    SOCK_STREAM = 1,
};

enum {
    NR_KILL = 62,
    NR_KILL_32 = 37,
    NR_EXECVEAT = 322,
    NR_EXECVEAT_32 = 358,
    NR_EXECVE_X32 = 520,
    NR_EXECVEAT_X32 = 545,
    NR_WRITE = 1,
    NR_WRITE_32 = 4,
    NR_PWRITE = 18,
    NR_WRITEV = 20,
    NR_SENDFILE = 40,
    NR_SPLICE = 275,
    NR_RENAMEAT2 = 316,
    NR_PWRITEV = 296,
    NR_PWRITEV2 = 328,
    NR_PIDFD_SEND_SIGNAL = 424,
    X32_SYSCALL_BIT = 0x40000000,
};

struct pt_regs {
    __u64 r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di, orig_ax;
    __u64 ip, cs, flags, sp, ss;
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
