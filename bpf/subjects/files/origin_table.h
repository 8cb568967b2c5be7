/* The origins of the names in work trees, for all guards. */
#pragma once

#include "core/maps.h"

#include "subjects/files/notes.h"

#define NOTES_PER_TICK 256

static u64 origins[1 << 15][NOTES_IN_SET];
static u32 origins_stored;

GLOBAL u32 origin_get(u32 guard, u64 place)
{
    return notes_find(*HASHED_SLOT(origins, place + guard), place + guard);
}

GLOBAL int origin_store(u32 guard, u64 place, u32 origin)
{
    notes_store(*HASHED_SLOT(origins, place + guard), place + guard, origin,
                origins_stored++ / NOTES_PER_TICK);
    return 0;
}
