/* Walks the cgroup v2 tree. */
#pragma once

#include "lib/base.h"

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
        slow_loop(CGROUP_DEPTH_MAX, cgroup_search_step, &search);
    return (int)search.found;
}
