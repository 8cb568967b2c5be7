/*
 * The origins of names in work trees. Each create and delete there changes it, which in an LRU map
 * would cost as much as judging the change. So this is a set-associative table without a lock: a
 * full set loses its oldest note, and two CPUs that write one set at the same instant may lose one.
 */
#pragma once

#include "state/maps.h"

#define ORIGIN_WAYS 8
#define NOTES_PER_TICK 256

/* A note is one word: the low bits of its key, when it was made, and the enum origin. 0 is none. */
#define NOTE_KEY_SHIFT 16
#define NOTE_TICK_MASK 0xfffc
#define NOTE_ORIGIN_MASK 0x3

static u64 origins[1 << 15][ORIGIN_WAYS];
static u32 origin_notes_made;

INLINE bool is_note_of(u64 note, u64 key)
{
    return (note ^ key << NOTE_KEY_SHIFT) < 1 << NOTE_KEY_SHIFT;
}

GLOBAL u32 origin_get(u32 guard, u64 place)
{
    const volatile u64 *set = *HASHED_SLOT(origins, place + guard);

#pragma unroll
    for (int way = 0; way < ORIGIN_WAYS; way++) {
        u64 note = set[way];

        if (is_note_of(note, place + guard))
            return note & NOTE_ORIGIN_MASK;
    }
    return 0;
}

struct way_search {
    u64 key;
    u64 now;
    u64 oldest; /* its age, with its way in the low bits */
};

/* Finds an empty way, or else the one with the oldest note. */
static long way_search_step(u32 way, struct way_search *search)
{
    u64 note = *SLOT(*HASHED_SLOT(origins, search->key), way);
    u64 age = (search->now + NOTE_ORIGIN_MASK - note) & NOTE_TICK_MASK;

    if (!note || age * ORIGIN_WAYS > search->oldest)
        search->oldest = age * ORIGIN_WAYS + way;
    return note ? LOOP_GO_ON : LOOP_STOP;
}

/* Origin 0 only takes the name's note away. */
GLOBAL int origin_store(u32 guard, u64 place, u32 origin)
{
    u64 key = place + guard;
    u64 now = origin_notes_made / NOTES_PER_TICK * (NOTE_ORIGIN_MASK + 1) & NOTE_TICK_MASK;
    u64 fresh = origin ? key << NOTE_KEY_SHIFT | now | origin : 0;
    u64 *set = *HASHED_SLOT(origins, key);

#pragma unroll
    for (int way = 0; way < ORIGIN_WAYS; way++)
        if (is_note_of(set[way], key)) {
            set[way] = fresh;
            return 0;
        }
    if (!origin)
        return 0;

    struct way_search search = {key, now, unknown_zero()};

    origin_notes_made++;
    if (set[0])
        slow_loop(ORIGIN_WAYS, way_search_step, &search);
    set[wrapped(search.oldest, ORIGIN_WAYS)] = fresh;
    return 0;
}
