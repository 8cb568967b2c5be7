/*
 * Turns a spec's paths, checkouts and sockets into anchors. That asks file systems, which may hang
 * or admit only one user. So it is never done under the lock, and in passes: the caller resolves
 * what the caller can see, and root the rest. Until then an item waits in `unresolved`.
 */
#pragma once

#include "spec/anchoring.h"
#include "spec/spec.h"
#include "sys/mounts.h"
#include "sys/user.h"

/* A kind of item, which its subject lists. */
struct place_kind {
    const char *name;
    void (*add)(struct anchoring *anchors, const char *path);
    const char *purpose; /* as in "cannot protect PATH", which is the default */
    bool needs_root;     /* it waits for the last pass */
};

/* Both leave out what is no absolute path. */
void anchors_queue(struct spec *spec, const struct place_kind *kind, const char *path);
void anchors_queue_each(struct spec *spec, const struct place_kind *kind,
                        const struct strlist *paths);
/* Has each subject queue its items. */
void anchors_queue_all(struct spec *spec);
/* Drops the anchors, and makes every item wait again. */
void anchors_reset(struct spec *spec);

/* A pass with the user's rights. Items that those do not reach go on waiting. */
MUST_CHECK int anchors_resolve_as(const struct user *user, struct spec *spec, struct error *error);
/*
 * The last pass, after which no item is left or the guard must not start. It is root's, but a
 * member of the service makes it alone.
 */
MUST_CHECK int anchors_resolve_rest(struct spec *spec, struct error *error);
