/* PID numbers, their namespaces and their tasks. */
#pragma once

#include "lib/base.h"

INLINE u64 pid_number_at(u64 pid, u32 level)
{
    return pid + OFFSET_OF(pid, numbers) + (u64)level * bpf_core_type_size(struct upid);
}

INLINE u64 current_pid_namespace(void)
{
    u64 pid = FOLLOW(task_struct, bpf_get_current_task(), thread_pid);

    return FOLLOW(upid, pid_number_at(pid, READ_AT(pid, pid, level)), ns);
}

/* 0 once the task has been reaped. */
INLINE u64 pid_task(u64 pid)
{
    u64 link = FOLLOW(pid, pid, tasks[PIDTYPE_PID].first);

    return link ? link - OFFSET_OF(task_struct, pid_links) : 0;
}

/* The task that the current one knows by this number, or 0. Linux 6.1 has no helper for it. */
GLOBAL u64 task_by_number(u32 number)
{
    enum {
        NODE_TAG = 2,
        FANOUT = 64,
        LEVELS = 4
    };
    u64 entry = FOLLOW(pid_namespace, current_pid_namespace(), idr.idr_rt.xa_head);
    u64 rest = number;

    for (int level = 0; level < LEVELS && (entry & 3) == NODE_TAG; level++) {
        u64 node = entry - NODE_TAG;
        u32 shift = READ_AT(xa_node, node, shift) & 63;

        if (rest >> shift >= FANOUT)
            return 0;
        entry = kernel_word(node + OFFSET_OF(xa_node, slots) + (rest >> shift) * sizeof(u64));
        rest &= (1ULL << shift) - 1;
    }
    return entry && !rest ? pid_task(entry) : 0;
}

static long first_task_step(u32 index __attribute__((unused)), u64 *task)
{
    u64 child = *task;

    *task = FOLLOW(task_struct, child, real_parent);
    return *task == child;
}

/* The kernel's init_task, which is its own parent, and heads the list of processes. */
GLOBAL u64 first_task(void)
{
    u64 task = bpf_get_current_task();

    bpf_loop(1 << 16, first_task_step, &task, 0);
    return task;
}
