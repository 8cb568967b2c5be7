/*
 * A watch shows the keeper that a file has changed, but not who changed it. So the hooks note each
 * name that the job changes in a kept tree. If a note is lost, the change counts as an outsider's,
 * and is copied.
 */
#pragma once

#include "subjects/files/files.h"
#include "subjects/work/abi.h"

enum note_table {
    TOUCHED,
    KEPT, /* apart, so that a build's touches do not push these out */
};

static u64 work_notes[1 << 14][2][NOTES_IN_SET];
static u32 work_notes_stored;

INLINE u64 *work_note_set(u32 table, u64 key)
{
    return *SLOT(*HASHED_SLOT(work_notes, key), table);
}

GLOBAL u32 work_note(u32 table, u64 key)
{
    return notes_find(work_note_set(table, key), key);
}

GLOBAL int work_note_store(u32 table, u64 key, u32 value)
{
    notes_store(work_note_set(table, key), key, value, work_notes_stored++ / NOTES_PER_TICK);
    return 0;
}

/* Returns whether the change is the first to threaten a kept version. */
GLOBAL int note_touch(u32 id, u64 place, u32 op, u32 exists)
{
    bool removes = op == LG_OP_UNLINK || op == LG_OP_MOVE_FROM;
    u64 key = place + id;

    work_note_store(TOUCHED, key, true);

    u32 kept = exists && op != LG_OP_TIMES ? work_note(KEPT, key) : 0;

    if (!kept || (kept != LG_KEPT_FILE && !removes))
        return false;
    work_note_store(KEPT, key, removes ? 0 : LG_KEPT_EDITED);

    const struct lg_guard *guard = guard_get(id);

    return guard && guard->counts[LG_NOTED] < LG_NOTED_MAX;
}

/* The watch reports a new file before it is opened, and so before note_change() is called. */
INLINE void note_creation(u32 guard, const struct file_change *change, const struct place *place)
{
    if (place->flags & LG_ANCHOR_KEPT && change->op == LG_OP_CREATE)
        work_note_store(TOUCHED, place->hash + guard, true);
}

/* For a change that is about to happen. */
INLINE void note_change(u32 guard, struct file_change *change, struct place *place)
{
    if (!(place->flags & LG_ANCHOR_KEPT) || change->op == LG_OP_LINK_FROM ||
        !note_touch(guard, place->hash, change->op, change->exists))
        return;
    place->is_remark = true;
    file_decide(guard, LG_RULE_PRECIOUS, LG_ANCHOR_KEPT, change, place);
}
