/*
 * A stranger is a process that a job has pulled into one of its cgroups, or a child of one. It
 * joins no guard there, and the loader puts it back. Only a hook on every read and write of the
 * machine could refuse the move itself.
 */
#pragma once

#include "cgroup_files.h"
#include "core/maps.h"
#include "lib/cgroup.h"
#include "stranger_abi.h"

MAP(strangers, BPF_MAP_TYPE_HASH, struct lg_pid_key, struct lg_stranger, LG_STRANGERS_MAX,
    BPF_F_NO_PREALLOC);
/* Nearly always 0, which spares the look-up. */
static u64 stranger_count;

INLINE bool strangers_exist(void)
{
    return stranger_count;
}

INLINE struct lg_pid_key stranger_key(u64 task)
{
    return (struct lg_pid_key){
        .tgid = READ_AT(task_struct, task, tgid),
        .start_time = READ_AT(task_struct, task, group_leader, start_boottime),
    };
}

/* Also of one that has left. */
INLINE struct lg_stranger *stranger_entry(u64 task)
{
    struct lg_pid_key key = stranger_key(task);

    return bpf_map_lookup_elem(&strangers, &key);
}

GLOBAL int is_stranger(u64 task)
{
    const struct lg_stranger *stranger = strangers_exist() ? stranger_entry(task) : NULL;

    return stranger && !stranger->has_left;
}

/* Whether the task was taken out of a unit that the guard protects. */
GLOBAL int stranger_protected(u64 task, u32 guard)
{
    const struct lg_stranger *stranger = strangers_exist() ? stranger_entry(task) : NULL;

    return stranger && !stranger->has_left && stranger->unit_of == guard;
}

GLOBAL int stranger_note(u64 task, u64 cgroup, u64 home, u32 unit_of)
{
    struct lg_guard *host = guard_get(mark_get(0, LG_MARK_CGROUP, cgroup_id(cgroup)));
    struct lg_stranger stranger = {home, cgroup, unit_of, false};
    struct lg_pid_key key = stranger_key(task);

    /* The cgroup no longer proves that a signal's target is the job's: see plainly_own(). */
    if (host)
        host->newest_protected = ~0ULL;
    if (bpf_map_update_elem(&strangers, &key, &stranger, BPF_NOEXIST) == 0)
        __sync_fetch_and_add(&stranger_count, 1);
    else
        bpf_map_update_elem(&strangers, &key, &stranger, BPF_EXIST);
    return 0;
}

/* One that is pulled again keeps its first home. */
GLOBAL int stranger_pulled(u64 task, u64 cgroup, u32 unit_of)
{
    const struct lg_stranger *earlier = stranger_entry(task);
    u64 home = earlier && !earlier->has_left ? earlier->home : cgroup_id(task_cgroup(task));

    return stranger_note(task, cgroup, home, unit_of);
}

GLOBAL int stranger_forget(u64 task)
{
    struct lg_pid_key key = stranger_key(task);

    if (bpf_map_delete_elem(&strangers, &key) == 0)
        __sync_fetch_and_add(&stranger_count, -1);
    return 0;
}

/* A task that a failed fork frees has not exited, and may still bear its parent's numbers. */
INLINE void stranger_task_freed(u64 task)
{
    if (strangers_exist() && READ_AT(task_struct, task, exit_state) &&
        READ_AT(task_struct, task, pid) == READ_AT(task_struct, task, tgid))
        stranger_forget(task);
}

/* Returns whether the new task is a stranger. Its parent may have been put back during the fork. */
GLOBAL int stranger_born(u64 child)
{
    const struct lg_stranger *parent = stranger_entry(bpf_get_current_task());
    u64 cgroup = task_cgroup(child);

    if (!parent || (parent->has_left && cgroup != parent->cgroup))
        return false;
    if (READ_AT(task_struct, child, pid) == READ_AT(task_struct, child, tgid))
        stranger_note(child, cgroup, parent->home, parent->unit_of);
    return true;
}

/* A move that is no pull. A stranger that moves itself, or its like, stays one. */
GLOBAL int stranger_moves(u64 task, u64 cgroup)
{
    struct lg_stranger *stranger = stranger_entry(task);

    if (!stranger)
        return 0;
    if (!stranger->has_left && cgroup_id(cgroup) != stranger->home &&
        is_stranger(bpf_get_current_task()))
        stranger_note(task, cgroup, stranger->home, stranger->unit_of);
    else if (cgroup == stranger->cgroup)
        stranger_forget(task);
    else
        stranger->has_left = true;
    return 0;
}

struct stranger_search {
    u64 cgroup_id;
    u64 found;
};

static long stranger_search_step(void *map __attribute__((unused)),
                                 void *key __attribute__((unused)), struct lg_stranger *stranger,
                                 struct stranger_search *search)
{
    search->found = !stranger->has_left && cgroup_within(stranger->cgroup, search->cgroup_id);
    return search->found != 0;
}

/* Whether one is in the cgroup or below it. */
GLOBAL int cgroup_holds_stranger(u64 cgroup)
{
    struct stranger_search search = {cgroup_id(cgroup), false};

    if (strangers_exist())
        bpf_for_each_map_elem(&strangers, stranger_search_step, &search, 0);
    return (int)search.found;
}
