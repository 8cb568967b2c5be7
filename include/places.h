/* What the kernel and the loader share about the places of files. */
#pragma once

#include "integers.h"

enum lg_file_op {
    LG_OP_WRITE,
    LG_OP_ATTRIBUTES,
    LG_OP_TRUNCATE,
    LG_OP_TIMES,
    LG_OP_CREATE,
    LG_OP_MKDIR,
    LG_OP_SYMLINK,
    LG_OP_UNLINK,
    LG_OP_RMDIR,
    LG_OP_LINK_FROM,
    LG_OP_LINK_TO,
    LG_OP_MOVE_FROM,
    LG_OP_MOVE_TO,
    LG_OP_PUSH, /* from the repository, to one of its remotes */
};

enum lg_anchor {
    LG_ANCHOR_PATH = 1 << 0,
    LG_ANCHOR_GIT_DATA = 1 << 1,
    LG_ANCHOR_GIT_OPEN = 1 << 2, /* writable, though inside git data */
    LG_ANCHOR_WORK_TREE = 1 << 3,
    LG_ANCHOR_OWN = 1 << 4, /* the job's checkout: a protected path above it ends here */
    LG_ANCHOR_DEPUTY = 1 << 5,
    LG_ANCHOR_ABOVE_PATH = 1 << 6,
    LG_ANCHOR_ABOVE_CHECKOUT = 1 << 7,
    LG_ANCHOR_GROUND = 1 << 8,
    LG_ANCHOR_HOME = 1 << 9, /* a ground above it ends here */
    LG_ANCHOR_ABOVE_HOME = 1 << 10,
    LG_ANCHOR_ABOVE_GROUND = 1 << 11,
    LG_ANCHOR_MISSING = 1 << 12,    /* above a ground, and not there when the guard began */
    LG_ANCHOR_DEVICE = 1 << 13,     /* may be written, but not replaced */
    LG_ANCHOR_LANDMARK = 1 << 14,   /* an event can spell a path from here */
    LG_ANCHOR_FILE = 1 << 15,       /* an entry of write.allow that is a regular file */
    LG_ANCHOR_FILE_TO_BE = 1 << 16, /* one that is not there yet */
    LG_ANCHOR_HOLDS_FILE = 1 << 17,
    LG_ANCHOR_OURS = 1 << 18,        /* pins and logs, which our own verbs may change */
    LG_ANCHOR_POLICY = 1 << 19,      /* a policy file that is in force */
    LG_ANCHOR_POLICY_NAME = 1 << 20, /* where a later run would look for one */
    LG_ANCHOR_KEPT = 1 << 21,        /* a keeper watches this tree */
    LG_ANCHOR_COPIED = 1 << 22,      /* and copies what git does not have */
    LG_ANCHOR_REMOTE = 1 << 23,      /* a remote of a checkout, on this machine */
};

/* A file event's detail is the operation, and above it what its rule adds. */
#define LG_OP_MASK 0xff
#define LG_REASON_SHIFT 8

#define LG_ANCHORS_OF_PATH (LG_ANCHOR_PATH | LG_ANCHOR_OWN)
#define LG_ANCHORS_OF_CHECKOUT (LG_ANCHOR_GIT_DATA | LG_ANCHOR_GIT_OPEN | LG_ANCHOR_WORK_TREE)

#define LG_ANCHORS_OF_GROUND (LG_ANCHOR_GROUND | LG_ANCHOR_HOME)
/* Not flags, but the number of the table that lists a checkout's uncommitted work. */
#define LG_SURVEY_SHIFT 24
#define LG_ANCHORS_OF_SURVEY (0x7f << LG_SURVEY_SHIFT)

#define LG_ANCHOR_SLOT_SHIFT 32
