/* What the kernel and the loader share about files. Numbers keep their meaning. */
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
};

#define LG_ANCHORS_OF_PATH (LG_ANCHOR_PATH | LG_ANCHOR_OWN)
#define LG_ANCHORS_OF_CHECKOUT (LG_ANCHOR_GIT_DATA | LG_ANCHOR_GIT_OPEN | LG_ANCHOR_WORK_TREE)

#define LG_ANCHOR_SLOT_SHIFT 32

enum lg_filter_bit {
    LG_FILTER_CLOSED = 1 << 0, /* nobody may change it */
    LG_FILTER_TREE = 1 << 1,   /* a work tree's root */
    LG_FILTER_ABOVE = 1 << 2,  /* on the way to either */
    LG_FILTER_ANY = 1 << 3,
};

/* What an anchor sets in its name's slot of the filter. Only the released programs tell them apart. */
static inline __u8 lg_filter_bits(__u64 anchor)
{
    return LG_FILTER_ANY | (anchor & (LG_ANCHOR_PATH | LG_ANCHOR_GIT_DATA) ? LG_FILTER_CLOSED : 0) |
           (anchor & LG_ANCHOR_WORK_TREE ? LG_FILTER_TREE : 0) |
           (anchor & (LG_ANCHOR_ABOVE_PATH | LG_ANCHOR_ABOVE_CHECKOUT) ? LG_FILTER_ABOVE : 0);
}
