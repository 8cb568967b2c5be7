/* Whether a guard protects a task or a cgroup. */
#pragma once

#include "state/job.h"

#include "match/names.h"

/* The number of the table that holds the guard's protected units, or 0. */
INLINE u32 protected_units(u32 guard)
{
    return mark_get(guard, LG_MARK_UNIT_TABLE, 0);
}

struct unit_search {
    u64 cgroup;
    u64 next_byte; /* of its name; 0 before the first */
    u32 guard;
    u32 units;
    u32 state;
    u32 found;
};

/* One byte of the name of one of the cgroups on the way up. */
GLOBAL int unit_search_advance(struct unit_search *search)
{
    if (!search)
        return LOOP_STOP;
    if (!search->next_byte) {
        u64 name = cgroup_name(search->cgroup);

        /* systemd puts an underscore before a name that could clash with a control file. */
        search->next_byte = name + ((u8)kernel_word(name) == '_');
        search->state = lg_names_start(search->guard, search->units);
    }

    u8 byte = kernel_word(search->next_byte++);

    search->state = lg_next_state(search->guard, search->units, search->state, byte);
    if (byte && search->state)
        return LOOP_GO_ON;
    search->found = search->state & LG_NAME_LISTED;
    search->cgroup = cgroup_parent(search->cgroup);
    search->next_byte = 0;
    return search->found || !search->cgroup;
}

static long unit_search_step(u32 index __attribute__((unused)), struct unit_search *search)
{
    return unit_search_advance(search) != 0;
}

/* A unit is known by its cgroup's name, which outlasts a restart. */
GLOBAL int cgroup_protected(u64 cgroup, u32 id)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !(guard->flags & LG_GUARD_UNITS))
        return false;

    struct unit_search search = {.cgroup = cgroup, .guard = id, .units = protected_units(id)};

    slow_loop(LOOP_MAX, unit_search_step, &search);
    return search.found != 0;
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
