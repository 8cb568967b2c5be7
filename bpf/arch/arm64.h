/* The current system call on arm64, which also serves 32-bit Arm programs. */
#pragma once

#include "kernel_types.h"

#include <bpf/bpf_helpers.h>

struct pt_regs {
    __u64 regs[31];
    __u64 pc;
    __u64 pstate;
    __s32 syscallno;
} __attribute__((preserve_access_index));

enum {
    PSR_MODE32_BIT = 0x10,
    /* For a call that an ABI lacks. Not -1, which the kernel keeps there between calls. */
    NR_ABSENT = 0x7fffffff,
};

/* NR_ numbers are those of arm64, and NR32_ those of the Arm EABI. */
enum {
    NR_KILL = 129,
    NR32_KILL = 37,
    NR_PIDFD_SEND_SIGNAL = 424,
    NR32_PIDFD_SEND_SIGNAL = 424,
    NR_EXECVEAT = 281,
    NR32_EXECVEAT = 387,
    NR_RENAMEAT2 = 276,
    NR32_RENAMEAT2 = 382,
    NR_OPEN = NR_ABSENT,
    NR32_OPEN = 5,
    NR_OPENAT = 56,
    NR32_OPENAT = 322,
    NR_SENDFILE = 71,
    NR32_SENDFILE = 239,
    NR32_SENDFILE_OLD = 187,
    NR_CONNECT = 203,
    NR32_CONNECT = 283,
    NR_SPLICE = 76,
    NR32_SPLICE = 340,
};

struct syscall {
    /* Volatile, or the compiler merges two loads into one that the verifier cannot follow. */
    volatile struct pt_regs *regs;
    __u32 number;
    bool arm32;
};

static __always_inline struct syscall syscall_current(void)
{
    struct pt_regs *regs = (struct pt_regs *)bpf_task_pt_regs(bpf_get_current_task_btf());

    return (struct syscall){regs, regs->syscallno, regs->pstate & PSR_MODE32_BIT};
}

#define SYSCALL_IS(call, name) ((call).number == ((call).arm32 ? NR32_##name : NR_##name))

/* x0 is the first argument until the call returns. orig_x0 misses what a tracer puts there. */
static __always_inline __u64 whole_register(struct syscall call, int index)
{
    switch (index) {
    case 0:
        return call.regs->regs[0];
    case 1:
        return call.regs->regs[1];
    case 2:
        return call.regs->regs[2];
    case 3:
        return call.regs->regs[3];
    default:
        return call.regs->regs[4];
    }
}

/* `index` is a constant from 0 to 4. */
static __always_inline __u64 syscall_argument(struct syscall call, int index)
{
    __u64 value = whole_register(call, index);

    return call.arm32 ? (__u32)value : value;
}

static __always_inline bool syscall_is_execveat(struct syscall call)
{
    return SYSCALL_IS(call, EXECVEAT);
}

static __always_inline bool syscall_moves_pages(struct syscall call)
{
    return SYSCALL_IS(call, SENDFILE) || SYSCALL_IS(call, SPLICE) ||
           (call.arm32 && call.number == NR32_SENDFILE_OLD);
}

/* Whether the arrays that it passes hold 32-bit pointers. */
static __always_inline bool syscall_is_compat(struct syscall call)
{
    return call.arm32;
}

/* The same for all hooks of one system call, and for an identical call after it. */
static __always_inline __u64 syscall_fingerprint(void)
{
    const __u64 factor = 0x9e3779b97f4a7c15ULL;
    struct pt_regs *regs = (struct pt_regs *)bpf_task_pt_regs(bpf_get_current_task_btf());
    __u64 hash = (__u32)regs->syscallno ^ regs->pc << 12;

    return ((hash * factor + regs->regs[0]) * factor + regs->regs[1]) * factor + regs->regs[2];
}

/* The top byte may hold a tag, as under HWASan and MTE, so the bit below it decides. */
static __always_inline bool is_kernel_address(__u64 address)
{
    return address >> 55 & 1;
}

/* A system call takes a tagged address, and these helpers refuse one. */
#define UNTAGGED(address) ((const void *)((__u64)(address) << 8 >> 8))
#define bpf_probe_read_user(to, size, from) bpf_probe_read_user(to, size, UNTAGGED(from))
#define bpf_probe_read_user_str(to, size, from) bpf_probe_read_user_str(to, size, UNTAGGED(from))
