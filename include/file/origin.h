/*
 * Keeps track of which files in a work tree the job made. Origins belong to names, so a file stays
 * its author's when the job touches it, edits it in place or replaces it.
 *
 * The includer keeps the notes, and declares origin_set(), origin_forget(), vacate() and
 * was_vacated(): bpf/state/origin.h in the kernel, and a model in the tests.
 */
#pragma once

#include <stdbool.h>

#include "file/place.h"
#include "hash.h"

/* Stands for "some name in this directory". */
static inline __u64 inside(__u64 directory)
{
    return lg_place_child(directory, 0);
}

/* Whether the change has any bearing on origins, or they on it. */
static inline bool origin_matters(const struct file_change *change)
{
    /* open() asks to create an uncached name before it looks whether the file exists. */
    if (change->op == LG_OP_CREATE)
        return change->by_git;
    return change->by_git || !change->exists || change->op == LG_OP_UNLINK || change->other;
}

/* A name of the job's becomes free for anyone. */
static inline void note_deletion(__u32 guard, const struct place *place)
{
    if (place->own_origin)
        origin_forget(guard, place->hash);
    if (place->origin != ORIGIN_JOB)
        vacate(guard, place->hash);
}

/* The origin that the change gives its name, if it gives one. */
static inline enum origin origin_given(__u32 guard, const struct file_change *change,
                                       const struct place *place)
{
    if (change->op == LG_OP_MOVE_FROM)
        return place->origin == ORIGIN_JOB ? ORIGIN_UNKNOWN : ORIGIN_OTHER;
    if (change->source_origin == ORIGIN_OTHER)
        return ORIGIN_OTHER;
    if (place->origin == ORIGIN_JOB || change->op == LG_OP_CREATE || change->exists)
        return ORIGIN_UNKNOWN;
    /* `sed -i.bak` and `install` clear a name and then fill it, and so does a move back. */
    if (!change->by_git && change->op != LG_OP_MKDIR &&
        (place->own_origin == ORIGIN_OTHER || was_vacated(guard, place->hash)))
        return ORIGIN_UNKNOWN;
    return ORIGIN_JOB;
}

/*
 * Notes a change in a work tree that is about to happen, and returns the origin of its name for the
 * other end of a link or a rename. A spare copy of a hook comes second, and `repeats` the change.
 */
static inline enum origin origin_note(__u32 guard, const struct file_change *change,
                                      const struct place *place, bool repeats)
{
    if (change->by_git && (change->op == LG_OP_UNLINK || change->op == LG_OP_RMDIR)) {
        vacate(guard, inside(lg_place_parent(place->hash, change->name)));
    } else if (change->op == LG_OP_UNLINK) {
        /* A second time, the name would be taken for another's. */
        if (!repeats)
            note_deletion(guard, place);
    } else {
        enum origin given = origin_given(guard, change, place);

        if (given)
            origin_set(guard, place->hash, given, change->op == LG_OP_MKDIR);
    }
    return place->origin == ORIGIN_JOB ? ORIGIN_JOB : ORIGIN_OTHER;
}
