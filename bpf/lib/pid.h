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

    slow_loop(1 << 16, first_task_step, &task);
    return task;
}
