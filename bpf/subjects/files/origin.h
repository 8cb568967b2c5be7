/* The notes behind include/subjects/files/origin_news.h. */
#pragma once

#include "subjects/files/origin_news.h"
#include "subjects/files/place.h"

INLINE u64 former_inode(const struct file_change *change)
{
    return change->exists ? FOLLOW(dentry, change->dentry, d_inode) : 0;
}

/* Names that the job took from another's file. `rm -r` would flood the origins with them. */
static u64 vacated_names[4096];

INLINE void vacate(u32 guard, u64 place)
{
    *HASHED_SLOT(vacated_names, place + guard) = place + guard;
}

INLINE bool was_vacated(u32 guard, u64 place)
{
    return *HASHED_SLOT(vacated_names, place + guard) == place + guard;
}

INLINE void origin_set(u32 id, u64 place, u32 origin, bool is_new_directory)
{
    origin_store(id, place, origin);

    struct lg_guard *guard = is_new_directory ? guard_get(id) : NULL;

    /* It may get the lineage of an earlier directory of its name, which had another origin. */
    if (guard)
        __sync_fetch_and_add(&guard->place_generation, 1);
}

INLINE enum origin origin_note(u32 guard, const struct file_change *change,
                               const struct place *place)
{
    struct origin_news news =
        origin_news(change, place, was_vacated(guard, place->hash), copy_number > 0);

    if (news.is_news)
        origin_set(guard, place->hash, news.given, change->op == LG_OP_MKDIR);
    if (news.vacated)
        vacate(guard, news.vacated);
    return origin_passed_on(place);
}
