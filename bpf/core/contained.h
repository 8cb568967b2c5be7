/* The containers that jobs have started, as their relays report them. */
#pragma once

#include "core/job.h"
#include "core/scratch.h"

#define CONTAINERS_MAX 4096
#define CONTAINER_LABEL_BYTES 80
#define CONTAINER_DEPTH_MAX 32

struct container {
    u32 guards[LG_NESTING_MAX];
    u64 cgroup; /* where its processes last turned up */
    u64 cgroup_id;
    u64 is_starting;
    char label[CONTAINER_LABEL_BYTES];
};

/* These take memory only as they fill. An LRU map would forget a container that still runs. */
MAP(containers, BPF_MAP_TYPE_HASH, u64, struct container, CONTAINERS_MAX, BPF_F_NO_PREALLOC);

/* What holds inside a container. Its files, commands and connections are its own affair. */
#define CONTAINER_RULES                                                                            \
    (1U << LG_RULE_CHECKOUT | 1U << LG_RULE_UNCOMMITTED | 1U << LG_RULE_PRECIOUS |                 \
     1U << LG_RULE_PATH | 1U << LG_RULE_SIGNAL_OUTSIDE | 1U << LG_RULE_SIGNAL_PROTECTED |          \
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
