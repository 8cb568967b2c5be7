/*
 * Where a dentry lies, relative to a guard's anchors. Anchors are names, not inodes: a file system
 * and a path from its root. So they hold for a file that is replaced or does not exist yet, and
 * through every symlink and bind mount.
 *
 * Working that out takes a look-up for each directory above, so the result is remembered under the
 * directory's lineage and the guard's generation. No entry is ever withdrawn: a stale one is not
 * found.
 */
#pragma once

#include "lib/file_system.h"
#include "subjects/files/change.h"
#include "subjects/files/lineage.h"
#include "subjects/files/origin_table.h"

/* A directory that is not remembered starts from one of so many above it that is. */
#define NEAR_LEVELS 4

/* Tasks write these without a lock. The seal covers the rest, so a torn entry is not found. */
struct directory {
    u64 seal;
    struct heritage heritage;
};

static struct directory directories[8192];

/* Names a guard's anchors and origins as they are now. Read it before them. */
INLINE u64 place_edition(const struct lg_guard *guard, u32 id)
{
    return *(volatile u64 *)&guard->place_generation << 32 | id;
}

INLINE struct directory *directory_slot(u64 edition, u64 lineage)
{
    return HASHED_SLOT(directories, lineage + (u32)edition);
}

INLINE u64 directory_seal(u64 edition, u64 lineage, const struct heritage *heritage)
{
    return lineage_step(lineage, edition, heritage->flags + heritage->origin * (1ULL << 32)) ^
           heritage->hash;
}

INLINE bool directory_recall(u64 edition, u64 lineage, struct heritage *heritage)
{
    const struct directory *slot = directory_slot(edition, lineage);

    *heritage = slot->heritage;
    barrier();
    return slot->seal == directory_seal(edition, lineage, heritage);
}

INLINE u64 dentry_name_hash(u64 dentry, u64 parent)
{
    return parent ? name_hash(dentry_name(dentry)) : root_place(dentry);
}

INLINE void anchor_climb(struct anchor *at)
{
    u64 parent = dentry_parent(at->dentry);

    at->hash = lg_place_parent(at->hash, dentry_name_hash(at->dentry, parent));
    at->dentry = parent;
}

struct survey {
    u64 edition;
    struct anchor at;
    u64 top;                   /* the remembered directory at which it ends, or 0 */
    struct heritage *heritage; /* of `top`, until the end */
    union {
        u64 factor;
        struct {
            u32 flags;
            u32 origin;
        };
    };
};

/* The first pass sums up the names, since only the whole path gives the hash. */
static long survey_hash_step(u32 index, struct survey *survey)
{
    u64 dentry = survey->top;

    if (index > 0 && index <= NEAR_LEVELS &&
        directory_recall(survey->edition, lineage_at(dentry), survey->heritage)) {
        survey->at.hash += survey->heritage->hash * survey->factor;
        return LOOP_STOP;
    }
    survey->top = dentry_parent(dentry);
    survey->at.hash += dentry_name_hash(dentry, survey->top) * survey->factor;
    survey->factor *= LG_PLACE_FACTOR;
    return !survey->top;
}

static long survey_marks_step(u32 index __attribute__((unused)), struct survey *survey)
{
    u32 flags = mark_get(survey->edition, LG_MARK_ANCHOR, survey->at.hash);

    inherit(&survey->flags, &survey->origin, flags, origin_get(survey->edition, survey->at.hash));
    anchor_climb(&survey->at);
    return !survey->at.dentry || survey->at.dentry == survey->top;
}

GLOBAL int place_survey(u64 edition, u64 dentry, struct heritage *heritage)
{
    if (!heritage)
        return 0;

    struct survey survey = {edition, {dentry, 0}, dentry, heritage, {1}};

    bpf_loop(LOOP_MAX, survey_hash_step, &survey, 0);
    heritage->hash = survey.at.hash;
    survey.flags = survey.origin = unknown_zero();
    bpf_loop(LOOP_MAX, survey_marks_step, &survey, 0);
    if (survey.top)
        inherit(&survey.flags, &survey.origin, heritage->flags, heritage->origin);
    heritage->flags = survey.flags;
    heritage->origin = survey.origin;
    return 0;
}

/* Returns false if a rename crossed the survey, which may then have seen half of each path. */
GLOBAL int directory_remember(u64 edition, struct file_change *change,
                              const struct heritage *heritage)
{
    if (!change || !heritage)
        return false;

    u64 before = change->lineage, directory = dentry_parent(change->dentry);
    struct directory *slot = directory_slot(edition, before);

    change->lineage = lineage_at(directory);
    if (change->lineage != before) {
        lineage_forget(directory);
        return false;
    }
    *slot = (struct directory){directory_seal(edition, before, heritage), *heritage};
    return true;
}

/* The slow way to a dentry's hash and the anchors that cover it. */
INLINE struct heritage heritage_of(u32 id, u64 dentry)
{
    struct lg_guard *guard = guard_get(id);
    struct heritage heritage = {0};

    if (guard)
        place_survey(place_edition(guard, id), dentry, &heritage);
    return heritage;
}

struct trace {
    struct anchor *at;
    u64 stop;
    u64 below;
    u32 guard;
    u32 wanted;
};

static long trace_step(u32 index __attribute__((unused)), struct trace *trace)
{
    struct anchor *at = trace->at;

    if (at->dentry == trace->stop || !dentry_parent(at->dentry) ||
        mark_get(trace->guard, LG_MARK_ANCHOR, at->hash) & trace->wanted)
        return LOOP_STOP;
    trace->below = at->dentry;
    anchor_climb(at);
    return LOOP_GO_ON;
}

/* Moves `at` up to the nearest of the wanted anchors, `stop` or the root. Returns the dentry below
 * it. */
GLOBAL u64 place_trace(u32 guard, struct anchor *at, u32 wanted, u64 stop)
{
    if (!at)
        return 0;

    struct trace trace = {at, stop, 0, guard, wanted};

    slow_loop(LOOP_MAX, trace_step, &trace);
    return trace.below;
}
