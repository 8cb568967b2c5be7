/* Which guards a task is under. */
#pragma once

#include "core/maps.h"
#include "lib/cgroup.h"
#include "lib/memory.h"

struct cgroup_guards {
    u64 cgroup;
    struct lg_task *job;
};

static long cgroup_guards_step(u32 index __attribute__((unused)), struct cgroup_guards *walk)
{
    u32 id = mark_lookup(0, LG_MARK_CGROUP, cgroup_id(walk->cgroup));

    for (int i = 0; id && i < LG_NESTING_MAX; i++)
        if (!walk->job->guards[i]) {
            walk->job->guards[i] = id;
            break;
        }
    walk->cgroup = cgroup_parent(walk->cgroup);
    return !walk->cgroup;
}

/* Fills `job` with the guards on the task's cgroup and above it. Returns whether there are any. */
GLOBAL int job_from_cgroup(u64 task, struct lg_task *job)
{
    if (!job)
        return false;

    struct cgroup_guards walk = {task_cgroup(task), job};

    *job = (struct lg_task){0};
    slow_loop(CGROUP_DEPTH_MAX, cgroup_guards_step, &walk);
    return job->guards[0] != 0;
}

/* How many entries of `tasks` hash to each slot. */
static u32 task_counts[1 << 15];

INLINE u32 *task_slot(u64 task)
{
    return HASHED_SLOT(task_counts, task);
}

/* False for nearly every task outside the jobs, after reading one zero. */
INLINE bool may_be_in_job(u64 task)
{
    return *task_slot(task);
}

INLINE struct lg_task *task_entry(u64 task)
{
    return may_be_in_job(task) ? bpf_map_lookup_elem(&tasks, &task) : NULL;
}

/* The first question of every hook. */
INLINE bool job_of(u64 task, struct lg_task *job)
{
    if (!may_be_in_job(task))
        return false;

    struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);

    if (entry) {
        *job = *entry;
        return true;
    }

    struct lg_shared *state = shared_state();

    if (!state || !state->tasks_overflowed)
        return false;
    *job = (struct lg_task){0};
    return job_from_cgroup(task, job);
}

INLINE bool job_of_current(struct lg_task *job)
{
    return job_of(bpf_get_current_task(), job);
}

/* Runs its body for the id of each guard of `job`, ended ones too. `at_` is its index. */
#define for_each_guard(id, job)                                                                    \
    _Pragma("nounroll") for (u32 at_ = 0, id; at_ < LG_NESTING_MAX && ((id) = (job)->guards[at_]); \
                             at_++)

INLINE bool job_has(const struct lg_task *job, u32 guard)
{
    for_each_guard(id, job)
        if (id == guard)
            return true;
    return false;
}

GLOBAL int job_includes(const struct lg_task *job, u32 guard)
{
    return job && job_has(job, guard);
}

GLOBAL int task_in_guard(u64 task, u32 guard)
{
    struct lg_task job;

    return task && job_of(task, &job) && job_has(&job, guard);
}
