/* What a checkout's keeper and the kernel say to each other. */
#pragma once

#include "integers.h"
#include "subjects/table.h"

enum lg_work_mark_kind {
    LG_MARK_KEEPER = LG_MARKS_OF_WORK, /* the uid that may send requests */
    LG_MARK_HELD,                      /* place -> enum lg_hold. Place 0 has the flags of all */
};

/* Why a name is read-only, and how far that reaches. */
enum lg_hold {
    LG_HOLD_PRECIOUS = 1,
    LG_HOLD_TOO_BIG,
    LG_HOLD_NO_ROOM, /* within the checkout's share */
    LG_HOLD_DISK_FULL,
    LG_HOLD_NO_STORE,
    LG_HOLD_UNREADABLE,
    LG_HOLD_UNSTEADY,
    LG_HOLD_REASONS = 0xf,
    LG_HOLD_ABOVE = 1 << 4,   /* a directory on the way to one, which only may not be moved */
    LG_HOLD_TREE = 1 << 5,    /* all below it, but for what the job makes */
    LG_HOLD_HISTORY = 1 << 6, /* an inner repository's data, which git goes on using */
};

/* A name whose change by the job is worth an event. */
enum lg_kept {
    LG_KEPT_FILE = 1,
    LG_KEPT_EDITED, /* the job has written to it, so only its removal is news */
    LG_KEPT_BELOW,  /* a directory on the way to one */
};

/* So that `rm -r` of a data set cannot crowd denials out of the ring. */
#define LG_NOTED_MAX 2000

/* A request is signal 0 to the keeper itself, with this si_errno and its address as the value. */
#define LG_KEEPER_MAGIC 0x4c474b50

enum lg_keeper_op {
    LG_KEEPER_PING, /* whether the place is still the root of a kept tree */
    LG_KEEPER_HOLD, /* the value is an enum lg_hold, or 0 */
    LG_KEEPER_KEEP, /* the value is an enum lg_kept, or 0 */
    LG_KEEPER_TAKE, /* whether the job has changed it since the last such request */
};

/* The call's errno is the first, plus any of the others. */
enum lg_keeper_answer {
    LG_KEEPER_ANSWER = 2048,
    LG_KEEPER_DONE = 1 << 0,
    LG_KEEPER_TOUCHED = 1 << 1,
    LG_KEEPER_OPEN = 1 << 2,  /* for writing, so the touch stays until the next request */
    LG_KEEPER_MADE = 1 << 3,  /* the job brought this very name into being */
    LG_KEEPER_MOVED = 1 << 4, /* it moved another's file here */
};

struct lg_keeper_request {
    __u64 place;
    __u32 guard;
    __u32 op;
    __u32 value;
    __u32 file; /* for LG_KEEPER_TAKE, a descriptor of it, or -1 */
};
