/* The current system call on x86-64, which also serves the i386 and x32 ABIs. */
#pragma once

#include "kernel_types.h"

#include <bpf/bpf_helpers.h>

struct pt_regs {
    __u64 r15, r14, r13, r12, bp, bx, r11, r10, r9, r8, ax, cx, dx, si, di, orig_ax;
    __u64 ip, cs, flags, sp, ss;
};

struct thread_info___x86 {
    __u32 status;
} __attribute__((preserve_access_index));

struct task_struct___x86 {
    struct thread_info___x86 thread_info;
} __attribute__((preserve_access_index));

enum {
    TS_COMPAT = 0x2,
    X32_SYSCALL_BIT = 0x40000000,
};

/* NR_ numbers are those of x86-64 and x32, and NR32_ those of i386. */
enum {
    NR_KILL = 62,
    NR32_KILL = 37,
    NR_PIDFD_SEND_SIGNAL = 424,
    NR32_PIDFD_SEND_SIGNAL = 424,
    NR_EXECVEAT = 322,
    NR32_EXECVEAT = 358,
    NR_RENAMEAT2 = 316,
    NR32_RENAMEAT2 = 353,
    NR_OPEN = 2,
    NR32_OPEN = 5,
    NR_OPENAT = 257,
    NR32_OPENAT = 295,
    NR_SENDFILE = 40,
    NR32_SENDFILE = 239,
    NR32_SENDFILE_OLD = 187,
    NR_CONNECT = 42,
    NR32_CONNECT = 362,
    NR_SPLICE = 275,
    NR32_SPLICE = 313,
    NR_X32_EXECVE = 520,
    NR_X32_EXECVEAT = 545,
};

struct syscall {
    /* Volatile, or the compiler merges two loads into one that the verifier cannot follow. */
    volatile struct pt_regs *regs;
    __u32 number;
    bool i386;
};

static __always_inline struct syscall syscall_current(void)
{
    struct task_struct *task = bpf_get_current_task_btf();
    struct pt_regs *regs = (struct pt_regs *)bpf_task_pt_regs(task);

    return (struct syscall){regs, regs->orig_ax & ~X32_SYSCALL_BIT,
                            ((struct task_struct___x86 *)task)->thread_info.status & TS_COMPAT};
}

#define SYSCALL_IS(call, name) ((call).number == ((call).i386 ? NR32_##name : NR_##name))

/* `index` is a constant from 0 to 4. */
static __always_inline __u64 syscall_argument(struct syscall call, int index)
{
    switch (index) {
    case 0:
        return call.i386 ? (__u32)call.regs->bx : call.regs->di;
    case 1:
        return call.i386 ? (__u32)call.regs->cx : call.regs->si;
    case 2:
        return call.i386 ? (__u32)call.regs->dx : call.regs->dx;
    case 3:
        return call.i386 ? (__u32)call.regs->si : call.regs->r10;
    default:
        return call.i386 ? (__u32)call.regs->di : call.regs->r8;
    }
}

static __always_inline bool syscall_is_execveat(struct syscall call)
{
    return SYSCALL_IS(call, EXECVEAT) || call.number == NR_X32_EXECVEAT;
}

static __always_inline bool syscall_moves_pages(struct syscall call)
{
    return SYSCALL_IS(call, SENDFILE) || SYSCALL_IS(call, SPLICE) ||
           (call.i386 && call.number == NR32_SENDFILE_OLD);
}

/* Whether the arrays that it passes hold 32-bit pointers. */
static __always_inline bool syscall_is_compat(struct syscall call)
{
    return call.i386 || call.number == NR_X32_EXECVE || call.number == NR_X32_EXECVEAT;
}

/* The same for all hooks of one system call, and for an identical call after it. */
static __always_inline __u64 syscall_fingerprint(void)
{
    const __u64 factor = 0x9e3779b97f4a7c15ULL;
    struct pt_regs *regs = (struct pt_regs *)bpf_task_pt_regs(bpf_get_current_task_btf());
    __u64 hash = regs->orig_ax ^ regs->ip << 12;

    return ((hash * factor + regs->di) * factor + regs->si) * factor + regs->dx;
}

static __always_inline bool is_kernel_address(__u64 address)
{
    return (__s64)address < 0;
}
