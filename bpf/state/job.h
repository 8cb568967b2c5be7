/* Which guards a task is under, and whether a guard protects it. */
#pragma once

#include "lib/memory.h"
#include "state/maps.h"

#define CGROUP_DEPTH_MAX 4096

INLINE u64 task_cgroup(u64 task)
{
    return FOLLOW(task_struct, task, cgroups, dfl_cgrp);
}

INLINE u64 cgroup_id(u64 cgroup)
{
    return FOLLOW(cgroup, cgroup, kn, id);
}

/* A cgroup starts with its own css, so the parent css is the parent cgroup. 0 at the root. */
INLINE u64 cgroup_parent(u64 cgroup)
{
    return FOLLOW(cgroup, cgroup, self.parent);
}

INLINE u64 cgroup_name(u64 cgroup)
{
    return FOLLOW(cgroup, cgroup, kn, name);
}

struct cgroup_search {
    u64 cgroup;
    u64 wanted;
    u64 found;
};

static long cgroup_search_step(u32 index __attribute__((unused)), struct cgroup_search *search)
{
    search->found = cgroup_id(search->cgroup) == search->wanted;
    search->cgroup = cgroup_parent(search->cgroup);
    return search->found || !search->cgroup;
}

/* Whether `cgroup` has this id, or lies below the one that has. */
GLOBAL int cgroup_within(u64 cgroup, u64 id)
{
    struct cgroup_search search = {cgroup, id, 0};

    if (cgroup && id)
        bpf_loop(CGROUP_DEPTH_MAX, cgroup_search_step, &search, 0);
    return (int)search.found;
}

struct cgroup_guards {
    u64 cgroup;
    struct lg_task *job;
};

static long cgroup_guards_step(u32 index __attribute__((unused)), struct cgroup_guards *walk)
{
    u32 id = mark_get(0, LG_MARK_CGROUP, cgroup_id(walk->cgroup));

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
    bpf_loop(CGROUP_DEPTH_MAX, cgroup_guards_step, &walk, 0);
    return job->guards[0] != 0;
}

INLINE u32 *task_slot(u64 task)
{
    u32 only = 0;
    u32 *slots = bpf_map_lookup_elem(&task_slots, &only);

    return slots ? &slots[task * LG_PLACE_FACTOR >> (64 - TASK_SLOT_BITS)] : NULL;
}

INLINE struct lg_task *task_entry(u64 task)
{
    u32 *slot = task_slot(task);

    return slot && *slot ? bpf_map_lookup_elem(&tasks, &task) : NULL;
}

/* The first question of every hook. */
INLINE bool job_of(u64 task, struct lg_task *job)
{
    u32 *slot = task_slot(task);

    if (!slot || !*slot)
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

/* Runs its body for the id of each guard of `job`, ended ones too. */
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

GLOBAL int task_in_guard(u64 task, u32 guard)
{
    struct lg_task job;

    return task && job_of(task, &job) && job_has(&job, guard);
}

static long unit_search_step(u32 index __attribute__((unused)), struct cgroup_search *search)
{
    search->found = mark_get(search->wanted, LG_MARK_UNIT, name_hash(cgroup_name(search->cgroup)));
    search->cgroup = cgroup_parent(search->cgroup);
    return search->found || !search->cgroup;
}

/* A unit is known by its cgroup's name, which outlasts a restart. */
GLOBAL int cgroup_protected(u64 cgroup, u32 guard)
{
    struct cgroup_search search = {cgroup, guard, 0};

    bpf_loop(CGROUP_DEPTH_MAX, unit_search_step, &search, 0);
    return search.found != 0;
}

GLOBAL int task_protected(u64 task, u32 id)
{
    struct lg_guard *guard = guard_get(id);
    struct lg_pid_key key = {
        .guard = id,
        .tgid = READ_AT(task_struct, task, tgid),
        .start_time = READ_AT(task_struct, task, group_leader, start_boottime),
    };

    if (!guard)
        return false;
    if (bpf_map_lookup_elem(&protected_pids, &key))
        return true;
    return guard->flags & LG_GUARD_UNITS && cgroup_protected(task_cgroup(task), id);
}
