/* The path rule: a protected file or tree is read-only, and so is the way to it. */
#pragma once

#include "state/place.h"

INLINE bool reroutes(u32 op)
{
    return op == LG_OP_MOVE_FROM || op == LG_OP_MOVE_TO || op == LG_OP_SYMLINK ||
           op == LG_OP_UNLINK;
}

INLINE bool path_objects(const struct file_change *change, const struct place *place)
{
    return place->flags & LG_ANCHOR_PATH ||
           (place->own_flags & LG_ANCHOR_ABOVE_PATH && reroutes(change->op));
}
