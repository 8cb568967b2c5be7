/* The checkout rule: git's data stays as it is, and git changes only files that the job made. */
#pragma once

#include "subjects/git/agent.h"
#include "subjects/git/checkout_data.h"
#include "subjects/git/checkout_push.h"

enum checkout_answer {
    CHECKOUT_PASSES,
    CHECKOUT_OBJECTS,
    CHECKOUT_DECLINES, /* the call fails, but that is no denial */
};

enum repository_sign {
    SIGN_DOT_GIT = 1 << 0,
    SIGN_HEAD = 1 << 1,
    SIGN_OBJECTS = 1 << 2,
    SIGNS_OF_BARE = SIGN_HEAD | SIGN_OBJECTS,
};

INLINE u32 repository_sign(u64 dentry)
{
    u64 name = name_start(dentry);

    if (NAME_IS(name, ".git"))
        return SIGN_DOT_GIT;
    if (NAME_IS(name, "HEAD"))
        return SIGN_HEAD;
    return NAME_IS(name, "objects") ? SIGN_OBJECTS : 0;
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
    slow_loop(1 << 20, sign_search_step, &search);
    return shows_repository(search.signs);
}

/* Git moves to the top of its repository. One that the job put over older files does not count. */
INLINE bool works_in_older_repository(u32 guard, const struct anchor *cwd)
{
    u64 name = lg_name_step(LG_TEXT_SEED, WORD('.', 'g', 'i', 't', 0, 0, 0, 0));
    u64 dot_git = lg_place_child(cwd->hash, name);

    return cwd->dentry && origin_get(guard, dot_git) != ORIGIN_JOB && is_repository(cwd->dentry);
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

/*
 * A fetch ends by starting maintenance, which repacks and prunes when that is due. If it cannot
 * take its lock, it takes another to be at work, and ends without a word.
 */
GLOBAL int declines_maintenance(u32 id, const struct file_change *change)
{
    const struct lg_guard *guard = guard_get(id);

    return guard && change && change->op == LG_OP_CREATE && !(guard->flags & LG_GUARD_AUDIT) &&
           NAME_STARTS(name_start(change->dentry), "maintenance.lock") &&
           !scope_waives(scope_in_force(change->scope), id, LG_RULE_CHECKOUT);
}

INLINE bool is_closed_git_data(const struct place *place)
{
    return (place->git_flags & (LG_ANCHOR_GIT_DATA | LG_ANCHOR_GIT_OPEN)) == LG_ANCHOR_GIT_DATA;
}

/* An agent's sandbox makes empty directories in git's data, to mount something over them. */
INLINE bool is_mount_point(u32 guard, const struct file_change *change, u64 place)
{
    if (change->op == LG_OP_MKDIR)
        return guards_agent(guard) && made_set(guard, MADE_MOUNT_POINT, place, true) == 0;
    return change->op == LG_OP_RMDIR && made_get(guard, MADE_MOUNT_POINT, place);
}

/* Returns an enum checkout_answer. */
GLOBAL int checkout_objects(u32 guard, const struct file_change *change, const struct place *place)
{
    if (!change || !place)
        return CHECKOUT_PASSES;
    /* Clones link to a checkout's objects, and freshen those that they borrow. */
    if (change->op == LG_OP_LINK_FROM || change->op == LG_OP_TIMES)
        return CHECKOUT_PASSES;
    if (moves(change->op) && place->own_flags & (LG_ANCHOR_WORK_TREE | LG_ANCHOR_ABOVE_CHECKOUT))
        return CHECKOUT_OBJECTS;
    if (!change->by_git)
        return is_closed_git_data(place) && !is_mount_point(guard, change, place->hash)
                   ? CHECKOUT_OBJECTS
                   : CHECKOUT_PASSES;
    if (!place->git_flags || place->git_flags & LG_ANCHOR_GIT_OPEN)
        return CHECKOUT_PASSES;
    if (place->git_flags & LG_ANCHOR_GIT_DATA) {
        if (change->task_flags & LG_GIT_TIDIES && declines_maintenance(guard, change))
            return CHECKOUT_DECLINES;
        return git_data_change_passes(guard, change, place) ? CHECKOUT_PASSES : CHECKOUT_OBJECTS;
    }
    if (place->origin == ORIGIN_JOB || !touches_content(guard, change, place->hash))
        return CHECKOUT_PASSES;
    return works_in_older_repository(guard, &place->cwd) ? CHECKOUT_PASSES : CHECKOUT_OBJECTS;
}
