/* The maps behind include/file/origin.h. */
#pragma once

#include "state/place.h"

INLINE u64 former_inode(const struct file_change *change)
{
    return change->exists ? FOLLOW(dentry, change->dentry, d_inode) : 0;
}

/* Names that the job took from another's file. Apart from `made`, which `rm -r` would flood. */
#define VACATED_BITS 12
MAP(vacated_names, BPF_MAP_TYPE_ARRAY, u32, u64, 1 << VACATED_BITS, 0);

INLINE u64 vacated_key(u32 guard, u64 place)
{
    return (place + guard) * LG_PLACE_FACTOR;
}

INLINE u64 *vacated_slot(u64 key)
{
    return bpf_map_lookup_elem(&vacated_names, &(u32){key >> (64 - VACATED_BITS)});
}

GLOBAL int vacate(u32 guard, u64 place)
{
    u64 key = vacated_key(guard, place);
    u64 *slot = vacated_slot(key);

    if (slot)
        *slot = key;
    return 0;
}

GLOBAL int was_vacated(u32 guard, u64 place)
{
    u64 key = vacated_key(guard, place);
    u64 *slot = vacated_slot(key);

    return slot && *slot == key;
}

GLOBAL int origin_set(u32 id, u64 place, u32 origin, u32 is_new_directory)
{
    struct lg_guard *guard = is_new_directory ? guard_get(id) : NULL;

    made_set(id, MADE_PLACE, place, origin);
    /* It may get the lineage of an earlier directory of its name, which had another origin. */
    if (guard)
        __sync_fetch_and_add(&guard->place_generation, 1);
    return 0;
}

GLOBAL int origin_forget(u32 guard, u64 place)
{
    return (int)bpf_map_delete_elem(&made, &(struct lg_mark_key){guard, MADE_PLACE, place});
}

#include "file/origin.h"
