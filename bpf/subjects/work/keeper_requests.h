/* Answers the requests of a guard's keepers. */
#pragma once

#include "lib/file_call.h"
#include "lib/signal_request.h"
#include "subjects/work/changes.h"

INLINE bool hold_set(u32 guard, u64 place, u64 hold)
{
    if (!hold) {
        mark_delete(guard, LG_MARK_HELD, place);
        return true;
    }
    return mark_set(guard, LG_MARK_HELD, 0, mark_get(guard, LG_MARK_HELD, 0) | hold) == 0 &&
           mark_set(guard, LG_MARK_HELD, place, hold) == 0;
}

/* An open gets write access before our hook runs. So none slips between the two steps. */
INLINE u32 touch_take(u32 guard, u64 place, u32 descriptor)
{
    u32 origin = origin_get(guard, place), answer = 0;
    bool is_touched = work_note(TOUCHED, place + guard);

    if (is_touched)
        work_note_store(TOUCHED, place + guard, false);
    if (READ_AT(file, file_of_descriptor(descriptor), f_inode, i_writecount.counter) > 0) {
        answer = LG_KEEPER_OPEN;
        if (is_touched)
            work_note_store(TOUCHED, place + guard, true);
    }
    return answer | is_touched * LG_KEEPER_TOUCHED | (origin == ORIGIN_JOB) * LG_KEEPER_MADE |
           (origin == ORIGIN_OTHER) * LG_KEEPER_MOVED;
}

/* Returns a set of enum lg_keeper_answer. */
GLOBAL u32 keeper_serve(const struct lg_keeper_request *request)
{
    if (!request || !guard_get(request->guard) ||
        !mark_get(request->guard, LG_MARK_KEEPER, (u32)bpf_get_current_uid_gid()))
        return 0;
    switch (request->op) {
    case LG_KEEPER_PING:
        return (mark_get(request->guard, LG_MARK_ANCHOR, request->place) & LG_ANCHOR_KEPT) != 0;
    case LG_KEEPER_HOLD:
        return hold_set(request->guard, request->place, request->value);
    case LG_KEEPER_KEEP:
        work_note_store(KEPT, request->place + request->guard, request->value & NOTE_ORIGIN_MASK);
        return LG_KEEPER_DONE;
    case LG_KEEPER_TAKE:
        return LG_KEEPER_DONE | touch_take(request->guard, request->place, request->file);
    default:
        return 0;
    }
}

/* For any signal 0. Returns 0 unless it is such a request. */
GLOBAL int keeper_control(u64 siginfo)
{
    struct lg_keeper_request request;
    int found = signal_request_read(siginfo, LG_KEEPER_MAGIC, &request, sizeof(request));

    return found <= 0 ? found : -(int)(LG_KEEPER_ANSWER + keeper_serve(&request));
}
