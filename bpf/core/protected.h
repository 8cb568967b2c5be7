/* Whether a guard protects a task or a cgroup. */
#pragma once

#include "core/job.h"

#include "match/names.h"

/* The number of the table that holds the guard's protected units, or 0. */
INLINE u32 protected_units(u32 guard)
{
    return mark_get(guard, LG_MARK_NAMES_TABLE, LG_TABLE_UNITS);
}

struct unit_search {
    u64 cgroup;
    struct lg_name_search in_name;
};

INLINE void unit_search_enter(struct unit_search *search, u64 cgroup)
{
    u64 name = cgroup_name(cgroup);

    search->cgroup = cgroup;
    /* systemd puts an underscore before a name that could clash with a control file. */
    search->in_name.name = name + ((u8)kernel_word(name) == '_');
    search->in_name.automaton = 0;
}

/* One byte of the name of one of the cgroups on the way up. */
static long unit_search_step(u32 index __attribute__((unused)), struct unit_search *search)
{
    if (!lg_name_search_advance(&search->in_name))
        return LOOP_GO_ON;
    unit_search_enter(search, cgroup_parent(search->cgroup));
    return search->in_name.is_listed || !search->cgroup;
}

/* A unit is known by its cgroup's name, which outlasts a restart. */
GLOBAL int cgroup_protected(u64 cgroup, u32 id)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !(guard->flags & LG_GUARD_UNITS))
        return false;

    struct unit_search search = {
        .in_name = {.table = id, .kind = protected_units(id), .length = LG_UNIT_NAME_MAX}};

    unit_search_enter(&search, cgroup);
    slow_loop(LOOP_MAX, unit_search_step, &search);
    return search.in_name.is_listed != 0;
}

GLOBAL int pid_protected(u64 task, u32 guard)
{
    struct lg_pid_key key = {
        .guard = guard,
        .tgid = READ_AT(task_struct, task, tgid),
        .start_time = READ_AT(task_struct, task, group_leader, start_boottime),
    };

    return bpf_map_lookup_elem(&protected_pids, &key) != NULL;
}

INLINE bool task_protected(u64 task, u32 guard)
{
    return pid_protected(task, guard) || cgroup_protected(task_cgroup(task), guard);
}
