/* The checkout rule: nobody changes git's data, and git changes only files that the job made. */
#pragma once

#include "state/origin.h"

#define DOT_GIT WORD('.', 'g', 'i', 't', 0, 0, 0, 0)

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

enum repository_sign {
    SIGN_DOT_GIT = 1 << 0,
    SIGN_HEAD = 1 << 1,
    SIGN_OBJECTS = 1 << 2,
    SIGNS_OF_BARE = SIGN_HEAD | SIGN_OBJECTS,
};

INLINE u32 repository_sign(u64 dentry)
{
    u64 name = kernel_word(dentry_name(dentry));

    if (name << 24 == DOT_GIT << 24)
        return SIGN_DOT_GIT;
    if (name << 24 == WORD('H', 'E', 'A', 'D', 0, 0, 0, 0) << 24)
        return SIGN_HEAD;
    return name == WORD('o', 'b', 'j', 'e', 'c', 't', 's', 0) ? SIGN_OBJECTS : 0;
}

struct sign_search {
    u64 at;
    u64 end;
    u64 signs;
};

INLINE bool shows_repository(u64 signs)
{
    return signs & SIGN_DOT_GIT || signs == SIGNS_OF_BARE;
}

/* Both generations of the list of children start with the pointer to the next one. */
static long sign_search_step(u32 index __attribute__((unused)), struct sign_search *search)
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
    if (FOLLOW(dentry, child, d_inode))
        search->signs |= repository_sign(child);
    return shows_repository(search->signs);
}

/* Searches the cached children, among which are the names that git has just looked up. */
GLOBAL int is_repository(u64 directory)
{
    struct sign_search search = {.signs = unknown_zero()};

    if (bpf_core_field_exists(((struct dentry *)0)->d_children))
        search.at = directory + OFFSET_OF(dentry, d_children);
    else
        search.at = directory + OFFSET_OF(dentry, d_subdirs);
    search.end = search.at;
    bpf_loop(1 << 20, sign_search_step, &search, 0);
    return shows_repository(search.signs);
}

/* Git moves to the top of its repository. One that the job put over older files does not count. */
INLINE bool works_in_older_repository(u32 guard, const struct anchor *cwd)
{
    u64 dot_git = lg_place_child(cwd->hash, lg_name_step(LG_TEXT_SEED, DOT_GIT));

    return cwd->dentry && made_get(guard, MADE_PLACE, dot_git) != ORIGIN_JOB &&
           is_repository(cwd->dentry);
}

/*
 * Whether the change can destroy anything. Git opens /dev/null to write, and after deleting a file
 * it tries to remove the directory, full or not.
 */
INLINE bool touches_content(u32 guard, const struct file_change *change, u64 place)
{
    u64 inode = former_inode(change);

    if (change->op == LG_OP_WRITE)
        return (READ_AT(inode, inode, i_mode) & S_IFMT) == S_IFREG;
    return inode && (change->op != LG_OP_RMDIR || !was_vacated(guard, inside(place)));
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
           touches_content(guard, change, place->hash) &&
           !works_in_older_repository(guard, &place->cwd);
}
