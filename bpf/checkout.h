/* The checkout rule: nobody changes git's data, and git changes only files that the job made. */
#pragma once

#include "place.h"

#define DOT_GIT WORD('.', 'g', 'i', 't', 0, 0, 0, 0)

struct file_change {
    u64 dentry;
    u32 op;
    u8 by_git;
    u8 git_refreshes;
    u8 source_origin; /* of what is being moved or linked to this name */
    u8 padding;
};

INLINE bool refreshes_index(const struct file_change *change)
{
    u64 name = kernel_word(dentry_name(change->dentry));

    if (!change->by_git || !change->git_refreshes)
        return false;
    if (name << 16 == WORD('i', 'n', 'd', 'e', 'x', 0, 0, 0) << 16)
        return change->op == LG_OP_MOVE_TO;
    return name == WORD('i', 'n', 'd', 'e', 'x', '.', 'l', 'o') ||
           name == WORD('s', 'h', 'a', 'r', 'e', 'd', 'i', 'n');
}

struct dentry_search {
    u64 at;
    u64 end;
    u64 found;
};

/* Both generations of the list of children start with the pointer to the next one. */
static long dot_git_step(u32 index __attribute__((unused)), struct dentry_search *search)
{
    u64 link = kernel_word(search->at);
    u64 child;

    if (!link || link == search->end)
        return LOOP_STOP;
    if (bpf_core_field_exists(((struct dentry *)0)->d_sib))
        child = link - OFFSET_OF(dentry, d_sib);
    else
        child = link - OFFSET_OF(dentry, d_child);
    search->at = link;
    search->found =
        kernel_word(dentry_name(child)) << 24 == DOT_GIT << 24 && FOLLOW(dentry, child, d_inode);
    return search->found != 0;
}

/*
 * Whether git works in a repository that lies in the work tree and that the job did not make. Git
 * moves to the top of its repository, and has just looked up `.git` there, so that is cached.
 */
GLOBAL int is_older_repository(u32 guard, u64 top, u64 hash)
{
    u64 dot_git = lg_place_child(hash, lg_name_step(LG_TEXT_SEED, DOT_GIT));
    struct dentry_search search = {0};

    if (!top || made_get(guard, MADE_PLACE, dot_git) == ORIGIN_JOB)
        return false;
    if (bpf_core_field_exists(((struct dentry *)0)->d_children))
        search.at = top + OFFSET_OF(dentry, d_children);
    else
        search.at = top + OFFSET_OF(dentry, d_subdirs);
    search.end = search.at;
    bpf_loop(1 << 20, dot_git_step, &search, 0);
    return (int)search.found;
}

INLINE bool moves(u32 op)
{
    return op == LG_OP_MOVE_FROM || op == LG_OP_MOVE_TO;
}

GLOBAL int checkout_objects(u32 guard, const struct file_change *change, const struct place *place)
{
    if (!change || !place)
        return false;
    /* Clones link to a checkout's objects, and freshen those that they borrow. */
    if (change->op == LG_OP_LINK_FROM || change->op == LG_OP_TIMES)
        return false;
    if (moves(change->op) && place->own_flags & (LG_ANCHOR_WORK_TREE | LG_ANCHOR_ABOVE_CHECKOUT))
        return true;
    if (place->git_flags & LG_ANCHOR_GIT_OPEN)
        return false;
    if (place->git_flags & LG_ANCHOR_GIT_DATA)
        return !refreshes_index(change);
    return place->git_flags && change->by_git && place->origin != ORIGIN_JOB &&
           FOLLOW(dentry, change->dentry, d_inode) &&
           !is_older_repository(guard, place->cwd.dentry, place->cwd.hash);
}

/*
 * Keeps track of origins. They belong to names, so a file stays its author's when the job touches
 * it, edits it in place or replaces it. Each step can be repeated, as spare copies do.
 */
GLOBAL int checkout_note(u32 guard, struct file_change *change, const struct place *place)
{
    if (!change || !place || place->git_flags != LG_ANCHOR_WORK_TREE)
        return 0;

    u32 origin = place->origin == ORIGIN_JOB ? ORIGIN_JOB : ORIGIN_OTHER;

    if (change->op == LG_OP_MOVE_FROM || change->op == LG_OP_LINK_FROM) {
        change->source_origin = origin;
        if (change->op == LG_OP_MOVE_FROM && origin == ORIGIN_OTHER)
            made_set(guard, MADE_PLACE, place->hash, ORIGIN_OTHER);
        return 0;
    }
    if (change->source_origin == ORIGIN_OTHER)
        return made_set(guard, MADE_PLACE, place->hash, ORIGIN_OTHER);
    if (origin == ORIGIN_JOB || FOLLOW(dentry, change->dentry, d_inode))
        return 0;
    /* `sed -i.bak` moves a file away and then fills its name. */
    if (place->own_origin == ORIGIN_OTHER && !change->by_git && change->op != LG_OP_MKDIR)
        return 0;
    return made_set(guard, MADE_PLACE, place->hash, ORIGIN_JOB);
}
