/* A name that is being changed, and what is known of where it lies. The host compiles it too. */
#pragma once

#include "places.h"

/* Who brought a name in a work tree into being. A directory's origin holds for all below it. */
enum origin {
    ORIGIN_UNKNOWN,
    ORIGIN_JOB,
    ORIGIN_OTHER, /* the job only moved it there, or moved it away from there */
};

/* What a hook reads off a dentry, once for all guards. A link or a rename is two changes. */
struct file_change {
    __u64 dentry;
    __u64 other;   /* the dentry at the other end of a link or a rename */
    __u64 name;    /* its hash */
    __u64 lineage; /* of its directory; 0 at the root of a file system */
    __u32 task_flags;
    __u32 scope;
    __u8 op;
    __u8 by_git;
    __u8 by_mv : 1;
    __u8 exchanges : 1;  /* it is one end of a RENAME_EXCHANGE */
    __u8 is_socket : 1;  /* known only where it would lose its name */
    __u8 is_created : 1; /* by the open that is judged */
    __u8 exists;         /* it did before this system call */
    __u8 may_be_anchor;
    __u8 source_origin; /* of what is being moved or linked to this name */
    __u8 part;          /* as in struct act */
    __u8 refused;
};

/* What a name hands down to all below it. */
struct heritage {
    __u64 hash;
    __u32 flags; /* the anchors that cover it */
    __u32 origin;
};

struct anchor {
    __u64 dentry;
    __u64 hash;
};

/* It begins as its directory's heritage, since the stack has no room for both. */
struct place {
    union {
        struct heritage heritage;
        struct {
            __u64 hash;
            __u32 flags;
            __u32 origin;
        };
    };
    union {
        struct anchor cwd;   /* in a work tree: git's current directory, if that lies in between */
        struct anchor git;   /* in git's data: the nearest anchor */
        struct anchor shown; /* where the path of an event starts */
    };
    union {
        __u64 git_child; /* the dentry just below `git` on the way here, or 0 */
        __u64 listener;  /* the task behind a live socket */
    };
    __u32 own_flags; /* the anchors that are this very name */
    __u8 git_flags;  /* those of `flags` that belong to a checkout */
    __u8 own_origin;
    __u8 reason;    /* for the event, if its rule has several */
    __u8 is_remark; /* the event is no verdict */
};

/* Adds what lies farther up. Within each family of anchors, the nearest decides. */
static inline void inherit(__u32 *flags, __u32 *origin, __u32 far_flags, __u32 far_origin)
{
    if (!(*flags & LG_ANCHORS_OF_PATH))
        *flags |= far_flags & LG_ANCHORS_OF_PATH;
    if (!(*flags & LG_ANCHORS_OF_GROUND))
        *flags |= far_flags & LG_ANCHORS_OF_GROUND;
    if (!(*flags & LG_ANCHORS_OF_SURVEY))
        *flags |= far_flags & LG_ANCHORS_OF_SURVEY;
    if (!(*flags & LG_ANCHORS_OF_CHECKOUT)) {
        *flags |= far_flags & LG_ANCHORS_OF_CHECKOUT;
        if (!*origin)
            *origin = far_origin;
    }
    *flags |= far_flags & (LG_ANCHOR_DEPUTY | LG_ANCHOR_OURS | LG_ANCHOR_KEPT | LG_ANCHOR_COPIED |
                           LG_ANCHOR_REMOTE);
}

/* Lets a place's own flags and origin take precedence over its directory's. */
static inline void place_settle(struct place *place)
{
    if (place->own_flags || place->own_origin) {
        __u32 flags = 0, origin = ORIGIN_UNKNOWN;

        inherit(&flags, &origin, place->own_flags, place->own_origin);
        inherit(&flags, &origin, place->flags, place->origin);
        place->flags = flags;
        place->origin = origin;
    }
    place->git_flags = place->flags & LG_ANCHORS_OF_CHECKOUT;
}

/* Whether the names there have origins. */
static inline int place_has_origins(const struct place *place)
{
    return place->git_flags ? place->git_flags == LG_ANCHOR_WORK_TREE
                            : (place->flags & LG_ANCHOR_KEPT) != 0;
}
