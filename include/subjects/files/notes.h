/*
 * One set of the table of origins. Each create and delete in a work tree changes that table, which
 * in an LRU map would cost as much as judging the change. It has no lock: a full set loses its
 * oldest note, and two CPUs that write one set at the same instant may lose one.
 */
#pragma once

#include "portable.h"

#define NOTES_IN_SET 8

/* A note is one word: the low bits of its key, when it was made, and the enum origin. 0 is none. */
#define NOTE_KEY_SHIFT 16
#define NOTE_TICK_MASK 0xfffc
#define NOTE_ORIGIN_MASK 0x3

LG_INLINE bool is_note_of(__u64 note, __u64 key)
{
    return (note ^ key << NOTE_KEY_SHIFT) < 1 << NOTE_KEY_SHIFT;
}

/* 0 if the set has no note of the key. */
LG_INLINE __u32 notes_find(const volatile __u64 *set, __u64 key)
{
    for (int way = 0; way < NOTES_IN_SET; way++) {
        __u64 note = set[way];

        if (is_note_of(note, key))
            return note & NOTE_ORIGIN_MASK;
    }
    return 0;
}

struct way_search {
    const __u64 *set;
    __u64 now;
    __u64 oldest; /* its age, with its way in the low bits */
};

/* Finds an empty way, or else the one with the oldest note. */
static long way_search_step(__u32 index, void *context)
{
    struct way_search *search = context;
    __u64 way = index;

    LG_HIDE(way);

    __u64 note = search->set[way % NOTES_IN_SET];
    __u64 age = (search->now + NOTE_ORIGIN_MASK - note) & NOTE_TICK_MASK;

    if (!note || age * NOTES_IN_SET > search->oldest)
        search->oldest = age * NOTES_IN_SET + way;
    return !note;
}

/* Origin 0 only takes the key's note away. `tick` rises with time, and may wrap. */
LG_INLINE void notes_store(__u64 *set, __u64 key, __u32 origin, __u32 tick)
{
    struct way_search search = {set, tick * (NOTE_ORIGIN_MASK + 1) & NOTE_TICK_MASK, 0};
    __u64 fresh = origin ? key << NOTE_KEY_SHIFT | search.now | origin : 0;

    for (int way = 0; way < NOTES_IN_SET; way++)
        if (is_note_of(set[way], key)) {
            set[way] = fresh;
            return;
        }
    if (!origin)
        return;
    if (set[0])
        lg_loop(NOTES_IN_SET, way_search_step, &search);
    set[search.oldest % NOTES_IN_SET] = fresh;
}
