/*
 * Keeps track of which files in a work tree the job made. Origins belong to names, so a file stays
 * its author's when the job touches it, edits it in place or replaces it.
 */
#pragma once

#include <stdbool.h>

#include "hash.h"
#include "subjects/files/change.h"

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

/* The origin that the change gives its name, if it gives one. */
static inline enum origin origin_given(const struct file_change *change, const struct place *place,
                                       bool was_vacated)
{
    if (change->op == LG_OP_MOVE_FROM)
        return place->origin == ORIGIN_JOB ? ORIGIN_UNKNOWN : ORIGIN_OTHER;
    if (change->source_origin == ORIGIN_OTHER)
        return ORIGIN_OTHER;
    if (place->origin == ORIGIN_JOB || change->op == LG_OP_CREATE || change->exists)
        return ORIGIN_UNKNOWN;
    /* `sed -i.bak` and `install` clear a name and then fill it, and so does a move back. */
    if (!change->by_git && change->op != LG_OP_MKDIR &&
        (place->own_origin == ORIGIN_OTHER || was_vacated))
        return ORIGIN_UNKNOWN;
    return ORIGIN_JOB;
}

/* What a change does to the notes, which the caller keeps. */
struct origin_news {
    __u64 vacated; /* a place that was taken from another's file, or 0 */
    bool is_news;  /* the name's origin is now `given`, which may be ORIGIN_UNKNOWN */
    __u8 given;
};

/*
 * For a change in a work tree that is about to happen. A spare copy of a hook comes second, and
 * `repeats` the change. `was_vacated` is about its name.
 */
static inline struct origin_news origin_news(const struct file_change *change,
                                             const struct place *place, bool was_vacated,
                                             bool repeats)
{
    if (change->by_git && (change->op == LG_OP_UNLINK || change->op == LG_OP_RMDIR))
        return (struct origin_news){.vacated = inside(lg_place_parent(place->hash, change->name))};
    /* A name of the job's becomes free for anyone. A second time, it would be taken for another's.
     */
    if (change->op == LG_OP_UNLINK)
        return (struct origin_news){!repeats && place->origin != ORIGIN_JOB ? place->hash : 0,
                                    !repeats && place->own_origin, ORIGIN_UNKNOWN};

    enum origin given = origin_given(change, place, was_vacated);

    return (struct origin_news){0, given != ORIGIN_UNKNOWN, given};
}

/* The origin of the name, for the other end of a link or a rename. */
static inline enum origin origin_passed_on(const struct place *place)
{
    return place->origin == ORIGIN_JOB ? ORIGIN_JOB : ORIGIN_OTHER;
}
