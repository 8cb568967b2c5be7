/* What each kind of item needs in order to add its anchors to a spec. */
#pragma once

#include "spec/spec.h"
#include "sys/mounts.h"

/* NULL if there is none. */
struct anchor *anchors_find(const struct spec *spec, int64_t hash);

struct anchoring {
    struct spec *spec;
    const struct mounts *mounts;
    struct error *error;
    int result;    /* the first failure in the current item */
    bool is_blind; /* what we may not look at is taken to be no symlink */
};

/* For a path with no symlink in it. Returns its mount, or NULL after a failure. */
const struct mount *anchoring_add(struct anchoring *anchors, const char *path, unsigned flags);
/* Also gives `above` to each directory on the way. */
void anchoring_add_way(struct anchoring *anchors, const char *path, unsigned flags, unsigned above);

/*
 * Like realpath(), but the end need not exist. NULL after a failure. If `flags` protect a path, the
 * symlinks on the way get them too.
 */
char *anchoring_resolve(struct anchoring *anchors, const char *path, unsigned flags);

/* Gives `flags` to the mounts below a path, but for those in a spared tree below it. */
void anchoring_add_mounts_below(struct anchoring *anchors, const char *path, unsigned flags,
                                const struct strlist *spared);

/* Whether `spec` has each anchor that a path gives now, with its flags but for `ignored`. */
MUST_CHECK int anchoring_still_holds(const struct anchoring *now, const struct spec *spec,
                                     unsigned ignored);
