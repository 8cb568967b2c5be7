/*
 * Turns a spec's paths, checkouts and sockets into anchors. That asks file systems, which may hang
 * or admit only one user. So it is never done under the lock, and in passes: the caller resolves
 * what the caller can see, and root the rest. Until then an item waits in `unresolved`.
 */
#pragma once

#include "spec/spec.h"
#include "sys/mounts.h"
#include "sys/user.h"

/* NULL if there is none. */
struct anchor *anchors_find(const struct spec *spec, int64_t hash);

/* Drops the anchors, and makes every item wait. */
void anchors_reset(struct spec *spec);
/* Adds the item for the directory that `run` starts in: its checkout is the job's own. */
void anchors_start_in(struct spec *spec, const char *directory, bool protects_checkout);

/* A pass with the user's rights. Items that those do not reach go on waiting. */
MUST_CHECK int anchors_resolve_as(const struct user *user, struct spec *spec, struct error *error);
/* The last pass, after which no item is left or the guard must not start. */
MUST_CHECK int anchors_resolve_rest(struct spec *spec, struct error *error);

/* Whether a protected path, or a checkout's root, still leads to its anchors. 1, 0 or a failure. */
MUST_CHECK int anchors_still_hold(const struct spec *spec, const struct mounts *mounts,
                                  const char *path, bool is_checkout, struct error *error);
