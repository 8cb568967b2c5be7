/* The ports and addresses of the jobs' containers, and which containers still run. */
#pragma once

#include "core/contained.h"
#include "subjects/containers/abi.h"

#define CSS_ONLINE (1 << 1)

/* A published port or an address -> the container that had it last. */
MAP(container_ends, BPF_MAP_TYPE_HASH, u64, u64, CONTAINERS_MAX, BPF_F_NO_PREALLOC);

INLINE bool container_is_held(u64 key)
{
    const struct container *container = bpf_map_lookup_elem(&containers, &key);

    return container && container->cgroup;
}

/* The engine removes the cgroup before it gives the ports and addresses to anyone else. */
INLINE bool container_runs(const struct container *container)
{
    u64 cgroup = container->cgroup;

    return container->is_starting || (cgroup && cgroup_id(cgroup) == container->cgroup_id &&
                                      READ_AT(cgroup, cgroup, self.flags) & CSS_ONLINE);
}

/* A start lists the container again. */
GLOBAL int container_can_be_forgotten(u64 key)
{
    const struct container *container = bpf_map_lookup_elem(&containers, &key);

    return !container || !container_runs(container) ||
           (container->is_starting && !guard_get(container->guards[0]));
}

static long container_sweep_step(void *map, const u64 *key)
{
    if (container_can_be_forgotten(*key))
        bpf_map_delete_elem(map, key);
    return LOOP_GO_ON;
}

static long container_end_sweep_step(void *map, const u64 *end, const u64 *key)
{
    if (container_can_be_forgotten(*key))
        bpf_map_delete_elem(map, end);
    return LOOP_GO_ON;
}

INLINE void containers_make_room(void)
{
    bpf_for_each_map_elem(&containers, container_sweep_step, NULL, 0);
    bpf_for_each_map_elem(&container_ends, container_end_sweep_step, NULL, 0);
}

/* Whether this port of this machine, or else this address, is that of a container of the job. */
GLOBAL int container_serves(u32 guard, const struct lg_endpoint *endpoint, u32 is_here)
{
    if (!endpoint)
        return false;

    u64 end = is_here ? lg_port_key(endpoint->port) : lg_address_key(&endpoint->address);
    const u64 *key = bpf_map_lookup_elem(&container_ends, &end);
    const struct container *container = key ? bpf_map_lookup_elem(&containers, key) : NULL;

    if (!container || !container_runs(container))
        return false;
    for_each_guard(id, container)
        if (id == guard)
            return true;
    return false;
}
