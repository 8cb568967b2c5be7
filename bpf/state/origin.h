/*
 * Keeps track of which files in a work tree the job made. Origins belong to names, so a file stays
 * its author's when the job touches it, edits it in place or replaces it.
 */
#pragma once

#include "lib/place.h"

struct file_change {
    u64 dentry;
    u32 op;
    u8 by_git;
    u8 git_refreshes;
    u8 source_origin; /* of what is being moved or linked to this name */
    u8 is_new;        /* the open that is judged has just made it */
};

INLINE u64 former_inode(const struct file_change *change)
{
    return change->is_new ? 0 : FOLLOW(dentry, change->dentry, d_inode);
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

/* Stands for "some name in this directory". */
INLINE u64 inside(u64 directory)
{
    return lg_place_child(directory, 0);
}

/* A name of the job's becomes free for anyone. A second copy would take it for another's. */
INLINE int note_deletion(u32 guard, const struct place *place)
{
    if (copy_number > 0)
        return 0;
    if (place->own_origin)
        bpf_map_delete_elem(&made, &(struct lg_mark_key){guard, MADE_PLACE, place->hash});
    return place->origin == ORIGIN_JOB ? 0 : vacate(guard, place->hash);
}

/* Each step can be repeated, as spare copies do. */
GLOBAL int checkout_note(u32 guard, struct file_change *change, const struct place *place)
{
    if (!change || !place || place->git_flags != LG_ANCHOR_WORK_TREE)
        return 0;

    u32 origin = place->origin == ORIGIN_JOB ? ORIGIN_JOB : ORIGIN_OTHER;

    if (change->by_git && (change->op == LG_OP_UNLINK || change->op == LG_OP_RMDIR)) {
        u64 directory = lg_place_parent(place->hash, name_hash(dentry_name(change->dentry)));

        return vacate(guard, inside(directory));
    }
    if (change->op == LG_OP_UNLINK)
        return note_deletion(guard, place);
    if (change->op == LG_OP_MOVE_FROM || change->op == LG_OP_LINK_FROM) {
        change->source_origin = origin;
        if (change->op == LG_OP_MOVE_FROM && origin == ORIGIN_OTHER)
            made_set(guard, MADE_PLACE, place->hash, ORIGIN_OTHER);
        return 0;
    }
    if (change->source_origin == ORIGIN_OTHER)
        return made_set(guard, MADE_PLACE, place->hash, ORIGIN_OTHER);
    /* open() asks to create an uncached name before it looks whether the file exists. */
    if (origin == ORIGIN_JOB || change->op == LG_OP_CREATE || former_inode(change))
        return 0;
    /* `sed -i.bak` and `install` clear a name and then fill it, and so does a move back. */
    if (!change->by_git && change->op != LG_OP_MKDIR &&
        (place->own_origin == ORIGIN_OTHER || was_vacated(guard, place->hash)))
        return 0;
    return made_set(guard, MADE_PLACE, place->hash, ORIGIN_JOB);
}
