/* The containers that jobs have started, as their relays report them. */
#pragma once

#include "relay_abi.h"
#include "state/job.h"
#include "state/scratch.h"

#define CONTAINERS_MAX 4096
#define CONTAINER_LABEL_BYTES 80
#define CONTAINER_DEPTH_MAX 32
#define CSS_ONLINE (1 << 1)

struct container {
    u32 guards[LG_NESTING_MAX];
    u64 cgroup; /* where its processes last turned up */
    u64 cgroup_id;
    u64 is_starting;
    char label[CONTAINER_LABEL_BYTES];
};

/* These take memory only as they fill. An LRU map would forget a container that still runs. */
MAP(containers, BPF_MAP_TYPE_HASH, u64, struct container, CONTAINERS_MAX, BPF_F_NO_PREALLOC);
/* A published port or an address -> the container that had it last. */
MAP(container_ends, BPF_MAP_TYPE_HASH, u64, u64, CONTAINERS_MAX, BPF_F_NO_PREALLOC);

/* What holds inside a container. Its files, commands and connections are its own affair. */
#define CONTAINER_RULES                                                                            \
    (1U << LG_RULE_CHECKOUT | 1U << LG_RULE_UNCOMMITTED | 1U << LG_RULE_PATH |                     \
     1U << LG_RULE_SIGNAL_OUTSIDE | 1U << LG_RULE_SIGNAL_PROTECTED |                               \
     1U << LG_RULE_SIGNAL_BROADCAST | 1U << LG_RULE_PIDS_MAX | 1U << LG_RULE_CONTAINER)

INLINE const struct lg_task *contained_entry(u64 task)
{
    const struct lg_task *entry = bpf_map_lookup_elem(&tasks, &task);

    return entry && entry->flags & LG_TASK_CONTAINED ? entry : NULL;
}

/* Whether the current task is in a container, and this rule does not reach there. */
GLOBAL int container_exempts(u32 rule)
{
    return contained_entry(bpf_get_current_task()) &&
           (rule >= LG_BUILTIN_RULES || !(CONTAINER_RULES & 1U << rule));
}

/* Names the task's container, if it has one, in place of a scope. */
GLOBAL int container_label(u32 buffer, u64 task)
{
    const struct lg_task *entry = contained_entry(task);
    const struct container *container =
        entry ? bpf_map_lookup_elem(&containers, &entry->container) : NULL;
    struct scratch *scratch = scratch_get(buffer);

    if (container && scratch && !scratch->event.head.label_bytes)
        scratch->event.head.label_bytes =
            bpf_probe_read_kernel_str(scratch->event.text, CONTAINER_LABEL_BYTES, container->label);
    return 0;
}

struct container_search {
    u64 cgroup;
    u64 key;
};

/* The cgroup is ID, docker-ID.scope or libpod-ID[.scope]. Both prefixes have seven characters. */
static long container_search_step(u32 index __attribute__((unused)),
                                  struct container_search *search)
{
    u64 name = cgroup_name(search->cgroup);
    u64 id = (u8)kernel_word(name + 6) == '-' ? name + 7 : name;
    u64 key = lg_container_key(kernel_word(id), kernel_word(id + sizeof(u64)));
    struct container *container = bpf_map_lookup_elem(&containers, &key);

    if (!container) {
        search->cgroup = cgroup_parent(search->cgroup);
        return !search->cgroup;
    }
    container->cgroup = search->cgroup;
    container->cgroup_id = cgroup_id(search->cgroup);
    search->key = key;
    return LOOP_STOP;
}

/* The job's container whose cgroup the task is in, or NULL. */
INLINE const struct container *container_around(u64 task, u64 *key)
{
    struct container_search search = {task_cgroup(task), unknown_zero()};

    bpf_loop(CONTAINER_DEPTH_MAX, container_search_step, &search, 0);
    *key = search.key;
    return bpf_map_lookup_elem(&containers, key);
}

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
