/* What each kind of item needs in order to add its anchors to a spec. */
#pragma once

#include "spec/spec.h"
#include "sys/mounts.h"

struct anchoring {
    struct spec *spec;
    const struct mounts *mounts;
    struct error *error;
    int result; /* the first failure in the current item */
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
