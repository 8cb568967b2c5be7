/* The births, moves and deaths of tasks. */
#pragma once

#include "core/membership.h"
#include "lib/pid.h"
#include "subjects/cgroups/cgroups.h"

HOOK(task_alloc, struct task_struct *task, u64 clone_flags)
{
    u64 child = address_of(task), stamp = fork_stamp(child);
    struct lg_task job;

    /* An earlier copy of this program may have listed it, or a missed free its predecessor. */
    task_forget(child);
    if (!job_of_current(&job))
        return 0;
    if (job.flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    *HASHED_SLOT(fork_stamps, child) = stamp;
    if (!(clone_flags & CLONE_THREAD) && scopes_in_use())
        job.scope = scope_in_force(job.scope);
    if (task_inherit(child, &job) == 0 && !pids_limit_refuses(&job))
        return 0;
    /* A refusal under fmod_ret skips security_task_alloc(), which is what would call task_free. */
    task_forget(child);
    return -EAGAIN;
}

HOOK(task_free, struct task_struct *task)
{
    task_forget(address_of(task));
    stranger_task_freed(address_of(task));
    return 0;
}

/*
 * Catches clone3() into a cgroup, and a fork that raced with attach. The child cannot have run yet,
 * and interrupts are off, so this tracepoint is never skipped.
 */
TRACEPOINT(sched_wakeup_new, struct task_struct *task)
{
    struct task_struct *child = UNTRUSTED(task_struct, task);
    struct task_struct *parent = UNTRUSTED(task_struct, bpf_get_current_task_btf());
    struct lg_shared *state = shared_state();

    if (strangers_exist() && stranger_born(address_of(child)))
        return 0;
    if (!state || state->attaching || state->tasks_overflowed ||
        child->cgroups != parent->cgroups ||
        !has_guards_of_parent(address_of(child), address_of(parent)))
        task_adopt(address_of(child));
    if (child->cgroups != parent->cgroups)
        task_adopt_contained(address_of(child));
    return 0;
}

/* The tracepoint comes too late to show where the task was. Moves of cgroup v1 pass here too. */
PROGRAM("fentry/cgroup_attach_task", lg_before_move, struct cgroup *destination,
        struct task_struct *moved, bool whole_process)
{
    u64 task = address_of(moved), cgroup = address_of(destination);
    struct lg_task job;

    if (FOLLOW(cgroup___files, cgroup, root) != FOLLOW(cgroup___files, task_cgroup(task), root))
        return 0;
    if (!job_of_current(&job) || !cgroup_move_judge(&job, task, cgroup, whole_process))
        stranger_moves(task, cgroup);
    return 0;
}

TRACEPOINT(cgroup_attach_task, struct task_struct *task)
{
    process_moved(address_of(task));
    return 0;
}

/* Run by the loader: adopts the tasks that were there before a guard, and lists every live one. */
SEC("iter/task")
int lg_census(struct bpf_iter__task *context)
{
    struct lg_census_row row = {0};
    struct lg_task job = {0};

    if (!context->task)
        return 0;

    u64 task = address_of(context->task);
    u64 pid = FOLLOW(task_struct, task, group_leader, thread_pid);
    u32 level = READ_AT(pid_namespace, current_pid_namespace(), level);

    /* Whether a new task is a stranger shows only when it is first woken. */
    if (!strangers_exist() ||
        !(is_stranger(task) || READ_AT(task_struct, task, __state) & TASK_NEW))
        row.unlisted = task_adopt(task);
    row.local_pid = READ_AT(upid, pid_number_at(pid, level), nr);
    row.tgid = READ_AT(task_struct, task, tgid);
    row.start_time = READ_AT(task_struct, task, group_leader, start_boottime);
    if (READ_AT(task_struct, task, exit_state))
        return 0;
    job_of(task, &job);
    __builtin_memcpy(row.guards, job.guards, sizeof(row.guards));
    row.is_contained = job.flags & LG_TASK_CONTAINED;
    bpf_seq_write(context->meta->seq, &row, sizeof(row));
    return 0;
}

static long forget_task_step(void *map __attribute__((unused)), const u64 *task)
{
    task_forget(*task);
    return LOOP_GO_ON;
}

static long forget_stranger_step(void *map, const struct lg_pid_key *key)
{
    if (bpf_map_delete_elem(map, key) == 0)
        __sync_fetch_and_add(&stranger_count, -1);
    return LOOP_GO_ON;
}

/* Run before the first guard: while the hooks were detached, nobody saw the listed tasks go. */
SEC("syscall")
int lg_forget_tasks(void *context __attribute__((unused)))
{
    bpf_for_each_map_elem(&tasks, forget_task_step, NULL, 0);
    bpf_for_each_map_elem(&strangers, forget_stranger_step, NULL, 0);
    return 0;
}

/* Makes its reader the loader's test process. No child inherits that, and it ends with the task. */
SEC("iter/task")
int lg_prove(struct bpf_iter__task *context)
{
    u64 task = bpf_get_current_task();
    struct lg_task *entry = task_list(task, &(struct lg_task){0}) ? task_entry(task) : NULL;
    u8 is_marked = entry != NULL;

    if (entry)
        entry->flags |= LG_TASK_PROOF;
    bpf_seq_write(context->meta->seq, &is_marked, sizeof(is_marked));
    return 0;
}
