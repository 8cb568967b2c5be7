/*
 * A switch is a cgroup.kill or cgroup.freeze that a job has opened. Nothing can refuse a write to
 * it any more, so no stranger may come within its reach while it is open.
 */
#pragma once

#include "cgroup_files.h"
#include "core/maps.h"
#include "lib/cgroup.h"
#include "subjects/cgroups/abi.h"

enum cgroup_threat {
    THREAT_KILL = 1 << 0,
    THREAT_FREEZE = 1 << 1,
    THREAT_KINDS = 1 << 2,
};

/* A cgroup's id and a threat -> the file's kernfs_node, which lives as long as the cgroup. */
MAP(cgroup_switches, BPF_MAP_TYPE_LRU_HASH, u64, u64, 256, 0);

INLINE u64 switch_key(u64 cgroup, enum cgroup_threat threat)
{
    return cgroup_id(cgroup) * THREAT_KINDS + threat;
}

GLOBAL int switch_note(u64 cgroup, u64 node)
{
    u64 name = kernel_word(FOLLOW(kernfs_node, node, name));
    bool kills = name == WORD('c', 'g', 'r', 'o', 'u', 'p', '.', 'k');
    u64 key = switch_key(cgroup, kills ? THREAT_KILL : THREAT_FREEZE);

    return (int)bpf_map_update_elem(&cgroup_switches, &key, &node, BPF_ANY);
}

GLOBAL u32 switch_threat(u64 cgroup, u32 threat)
{
    u64 key = switch_key(cgroup, threat);
    const u64 *node = bpf_map_lookup_elem(&cgroup_switches, &key);

    return node && FOLLOW(kernfs_node___file, *node, attr.open) ? threat : 0;
}

struct threat_search {
    u64 cgroup;
    u64 threats;
};

static long threat_search_step(u32 index __attribute__((unused)), struct threat_search *search)
{
    search->threats |= switch_threat(search->cgroup, THREAT_KILL);
    search->threats |= switch_threat(search->cgroup, THREAT_FREEZE);
    search->cgroup = cgroup_parent(search->cgroup);
    return !search->cgroup;
}

/* The enum cgroup_threat bits of what awaits a process in this cgroup. */
GLOBAL u32 cgroup_threats(u64 cgroup)
{
    struct threat_search search = {cgroup, 0};

    slow_loop(CGROUP_DEPTH_MAX, threat_search_step, &search);
    return search.threats |
           (READ_AT(cgroup___files, cgroup, flags) & CGRP_FREEZE ? THREAT_FREEZE : 0);
}
