/*
 * A scope for all the threads of a process, since Node and Go move work between theirs. It is kept
 * beside the task table, so that entering it changes no thread's entry, and cannot miss a new one.
 */
#pragma once

#include "core/scope.h"

struct process_scope {
    u32 id; /* holds a reference */
    u32 first;
};

/* By the address of the process's leader. */
MAP(process_scopes, BPF_MAP_TYPE_HASH, u64, struct process_scope, LG_SCOPES_MAX, BPF_F_NO_PREALLOC);

/* The address alone would also fit a later thread. */
INLINE u64 thread_identity(void)
{
    return bpf_get_current_task() ^ bpf_get_current_task_btf()->start_boottime;
}

INLINE u64 current_leader(void)
{
    return FOLLOW(task_struct, bpf_get_current_task(), group_leader);
}

INLINE struct process_scope *process_scope_of(u64 leader)
{
    return bpf_map_lookup_elem(&process_scopes, &leader);
}

/* The process's scope goes before the current thread's `own`, unless it has entered that since. */
GLOBAL u32 scope_in_force(u32 own)
{
    const struct process_scope *process = process_scope_of(current_leader());

    if (!process)
        return own;

    const struct scope *scope = scope_get(own);
    bool is_newer = (int)(own - process->first) > 0;

    return is_newer && scope && scope->creator == thread_identity() ? own : process->id;
}

GLOBAL int process_scope_forget(u64 leader)
{
    const struct process_scope *process = process_scope_of(leader);
    u32 id = process ? process->id : 0;

    if (id && bpf_map_delete_elem(&process_scopes, &leader) == 0)
        scope_release(id);
    return 0;
}

/* Fails if another thread came first. The caller sees to the references. */
INLINE bool process_scope_replace(u32 old, u32 id)
{
    u64 leader = current_leader();
    struct process_scope *process = process_scope_of(leader), fresh = {id, id};

    if (!old)
        return bpf_map_update_elem(&process_scopes, &leader, &fresh, BPF_NOEXIST) == 0;
    return process && __sync_val_compare_and_swap(&process->id, old, id) == old;
}
