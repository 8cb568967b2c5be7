/*
 * Where a dentry lies, relative to a guard's anchors. Anchors are names, not inodes: a file system
 * and a path from its root. So they hold for a file that is replaced or does not exist yet, and
 * through every symlink and bind mount.
 */
#pragma once

#include "lib/memory.h"
#include "state/maps.h"

struct filter_walk {
    struct dentry *dentry;
    struct lg_shared *state;
    u64 seen;
};

INLINE u64 inline_name_word(struct dentry *dentry)
{
    if (bpf_core_field_exists(dentry->d_iname))
        return *(u64 *)dentry->d_iname;
    return dentry->d_shortname.words[0];
}

INLINE u32 name_filter(const struct lg_shared *state, struct dentry *dentry)
{
    return state->filter[lg_filter_slot(inline_name_word(dentry), dentry->d_name.len)];
}

static long filter_step(u32 index __attribute__((unused)), struct filter_walk *walk)
{
    struct dentry *dentry = walk->dentry;
    struct dentry *parent = dentry->d_parent;

    if (parent == dentry) {
        walk->seen |= walk->state->filter[lg_filter_root_slot(dentry->d_sb->s_dev)];
        return LOOP_STOP;
    }
    walk->seen |= name_filter(walk->state, dentry);
    walk->dentry = parent;
    return LOOP_GO_ON;
}

/* The fast path: each lg_filter_bit that might hold here in any guard; ABOVE only if wanted. */
INLINE u32 place_filter(struct dentry *dentry, u32 wanted)
{
    struct filter_walk walk = {dentry, shared_state(), 0};

    if (!walk.state)
        return 0;

    /* Lying on the way to an anchor says nothing about a directory's other entries. */
    u32 above = wanted & LG_FILTER_ABOVE ? name_filter(walk.state, dentry) & LG_FILTER_ABOVE : 0;

    bpf_loop(LOOP_MAX, filter_step, &walk, 0);
    return (walk.seen & ~LG_FILTER_ABOVE) | above;
}

struct hash_walk {
    u64 dentry;
    u64 hash;
    u64 factor;
};

static long place_hash_step(u32 index __attribute__((unused)), struct hash_walk *walk)
{
    u64 parent = dentry_parent(walk->dentry);

    if (!parent)
        return LOOP_STOP;
    walk->hash += name_hash(dentry_name(walk->dentry)) * walk->factor;
    walk->factor *= LG_PLACE_FACTOR;
    walk->dentry = parent;
    return LOOP_GO_ON;
}

GLOBAL u64 place_hash(u64 dentry)
{
    struct hash_walk walk = {dentry, 0, 1};

    bpf_loop(LOOP_MAX, place_hash_step, &walk, 0);
    return walk.hash + lg_place_root(READ_AT(dentry, dentry, d_sb, s_dev)) * walk.factor;
}

/* Who brought a name in a work tree into being. A directory's origin holds for all below it. */
enum origin {
    ORIGIN_UNKNOWN,
    ORIGIN_JOB,
    ORIGIN_OTHER, /* the job only moved it there, or moved it away from there */
};

struct anchor {
    u64 dentry;
    u64 hash;
};

struct place {
    u64 hash;
    struct anchor path; /* the protected path that covers it */
    struct anchor git;  /* the nearest anchor of a checkout */
    struct anchor cwd;  /* the current directory, if that lies between the dentry and `git` */
    u8 own_flags;       /* enum lg_anchor of the dentry itself */
    u8 git_flags;       /* of `git` */
    u8 all_flags;       /* of the dentry and everything above it */
    u8 origin;
    u8 own_origin; /* the dentry's own mark */
    u8 padding[3];
};

struct place_walk {
    struct place *place;
    struct anchor at;
    u64 guard;
    u64 cwd;
};

static long place_step(u32 index, struct place_walk *walk)
{
    struct place *place = walk->place;
    u8 flags = mark_get(walk->guard, LG_MARK_ANCHOR, walk->at.hash);

    if (flags & LG_ANCHOR_PATH && !(place->all_flags & (LG_ANCHOR_PATH | LG_ANCHOR_OWN)))
        place->path = walk->at;
    place->all_flags |= flags;
    if (!place->git_flags) {
        place->git = walk->at;
        place->git_flags = flags & (LG_ANCHOR_GIT_DATA | LG_ANCHOR_GIT_OPEN | LG_ANCHOR_WORK_TREE);
        if (index > 0 && !place->git_flags && walk->at.dentry == walk->cwd)
            place->cwd = walk->at;
        if (!place->origin)
            place->origin = made_get(walk->guard, MADE_PLACE, walk->at.hash);
    }
    if (index == 0) {
        place->own_flags = flags;
        place->own_origin = place->origin;
    }
    walk->at.hash = lg_place_parent(walk->at.hash, name_hash(dentry_name(walk->at.dentry)));
    walk->at.dentry = dentry_parent(walk->at.dentry);
    return !walk->at.dentry;
}

GLOBAL int place_survey(u32 guard, u64 dentry, struct place *place)
{
    if (!place)
        return 0;

    u64 cwd = FOLLOW(task_struct, bpf_get_current_task(), fs, pwd.dentry);
    struct place_walk walk = {place, {dentry, place->hash}, guard, cwd};

    bpf_loop(LOOP_MAX, place_step, &walk, 0);
    return 0;
}

INLINE void place_locate(u32 guard, u64 dentry, struct place *place)
{
    *place = (struct place){.hash = place_hash(dentry)};
    place_survey(guard, dentry, place);
}
