/*
 * Keeps the task table true. A task joins a guard when it is born to a member, or turns up in the
 * guard's cgroup, and then stays a member wherever it is moved.
 */
#pragma once

#include "core/contained.h"
#include "core/job.h"
#include "core/member.h"
#include "core/process_scope.h"
#include "core/stranger.h"

GLOBAL int guard_is_live(u32 id)
{
    return guard_get(id) != NULL;
}

GLOBAL int guard_count_task(u32 id, s64 change)
{
    struct lg_guard *guard = guard_get(id);

    if (guard)
        __sync_fetch_and_add(&guard->tasks, change);
    return 0;
}

/* A fork notes how many joins there have been. If none follows, it has raced with none. */
static volatile u64 joins;
static u64 fork_stamps[256];

INLINE u64 fork_stamp(u64 child)
{
    return child + joins * LG_PLACE_FACTOR;
}

/* Returns false if the task is already under as many guards as it can be. */
GLOBAL int task_join(u64 task, u32 id)
{
    struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);

    if (!entry || !guard_is_live(id) || job_has(entry, id))
        return true;
    for (int i = 0; i < LG_NESTING_MAX; i++) {
        u32 old = entry->guards[i];

        if (!guard_is_live(old) && __sync_val_compare_and_swap(&entry->guards[i], old, id) == old) {
            __sync_fetch_and_and(&entry->roles, ~((u32)LG_ROLES << i * LG_ROLE_BITS));
            __sync_fetch_and_add(&joins, 1);
            guard_count_task(id, 1);
            return true;
        }
        if (entry->guards[i] == id)
            return true;
    }
    return false;
}

INLINE void task_slot_add(u64 task, int change)
{
    __sync_fetch_and_add(task_slot(task), change);
}

/* Gives the task an entry if it has none. Without room, its cgroup speaks for it from now on. */
GLOBAL int task_list(u64 task, const struct lg_task *entry)
{
    struct lg_shared *state = shared_state();

    if (!entry || !state)
        return false;
    task_slot_add(task, 1);

    struct lg_task on_stack = *entry; /* Linux 6.1 gives no helper a global's argument */
    long r = bpf_map_update_elem(&tasks, &task, &on_stack, BPF_NOEXIST);

    if ((int)r == -EEXIST)
        task_slot_add(task, -1);
    else if (r)
        state->tasks_overflowed = true;
    return !r || (int)r == -EEXIST;
}

/* Joins the task to the guards of its cgroup. Returns how many found no room. */
GLOBAL int task_adopt(u64 task)
{
    struct lg_task found = {0};
    int unlisted = 0;

    if (!job_from_cgroup(task, &found))
        return 0;
    if (!bpf_map_lookup_elem(&tasks, &task) && !task_list(task, &(struct lg_task){0}))
        return 0;
    for_each_guard(id, &found)
        unlisted += !task_join(task, id);
    return unlisted;
}

/* Joins a task that turns up in a container to the guards of the job that started that. */
GLOBAL int task_adopt_contained(u64 task)
{
    u64 key;
    const struct container *container = container_around(task, &key);
    struct lg_task *entry =
        container && task_list(task, &(struct lg_task){0}) ? task_entry(task) : NULL;

    if (!container || !entry)
        return 0;
    for_each_guard(id, container)
        if (guard_may_adopt_container(id)) {
            entry->flags |= LG_TASK_CONTAINED;
            entry->container = key;
            task_join(task, id);
        }
    return 0;
}

/* Most jobs make no scope, and need not look for one at each fork and exit. */
INLINE bool scopes_in_use(void)
{
    struct lg_shared *state = shared_state();

    return !state || state->scope_serial;
}

GLOBAL int task_forget(u64 task)
{
    struct lg_task *entry = task_entry(task);

    if (!entry)
        return 0;

    struct lg_task job = *entry;

    if (bpf_map_delete_elem(&tasks, &task))
        return 0;
    task_slot_add(task, -1);
    for_each_guard(id, &job)
        guard_count_task(id, -1);
    if (job.scope)
        scope_release(job.scope);
    if (scopes_in_use())
        process_scope_forget(task);
    return 0;
}

GLOBAL int guard_misses_cgroup(u32 id, u64 cgroup)
{
    struct lg_guard *guard = guard_get(id);

    return guard && !cgroup_within(cgroup, guard->cgroup);
}

/* A child that the full table cannot take may be born only if its cgroup says all about it. */
GLOBAL int task_inherit(u64 child, const struct lg_task *job)
{
    if (!job)
        return 0;
    if (task_list(child, job)) {
        for_each_guard(id, job)
            guard_count_task(id, 1);
        scope_hold(job->scope);
        return 0;
    }
    for_each_guard(id, job)
        if (job->scope || guard_misses_cgroup(id, task_cgroup(bpf_get_current_task())))
            return -EAGAIN;
    return 0;
}

INLINE bool has_guards_of_parent(u64 child, u64 parent)
{
    if (*HASHED_SLOT(fork_stamps, child) == fork_stamp(child))
        return true;

    const u64 *a = (u64 *)task_entry(child), *b = (u64 *)task_entry(parent);

    if (!a || !b)
        return !a && !b;
    return !((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]));
}

_Static_assert(LG_NESTING_MAX * sizeof(u32) == 4 * sizeof(u64), "the guards are four words");

/* A cgroup that holds only this process was made for it, as a transient scope is. */
GLOBAL int task_moved(u64 task)
{
    u64 cgroup = task_cgroup(task);

    /* An entry says that it is in no job, where otherwise its cgroup would be asked. */
    if (is_stranger(task))
        return task_list(task, &(struct lg_task){0});
    task_adopt(task);

    struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);

    if (entry && !cgroup_within(cgroup, entry->annex) && !READ_AT(cgroup, cgroup, nr_descendants) &&
        READ_AT(task_struct, task, cgroups, nr_tasks) <=
            READ_AT(task_struct, task, signal, nr_threads))
        entry->annex = cgroup_id(cgroup);
    return task_adopt_contained(task);
}

struct thread_walk {
    u64 link;
    u64 head;
};

static long thread_moved_step(u32 index __attribute__((unused)), struct thread_walk *walk)
{
    walk->link = kernel_word(walk->link);
    if (!walk->link || walk->link == walk->head)
        return LOOP_STOP;
    task_moved(walk->link - OFFSET_OF(task_struct, thread_node));
    return LOOP_GO_ON;
}

INLINE void process_moved(u64 task)
{
    u64 head = FOLLOW(task_struct, task, signal) + OFFSET_OF(signal_struct, thread_head);

    slow_loop(LOOP_MAX, thread_moved_step, &(struct thread_walk){head, head});
}
