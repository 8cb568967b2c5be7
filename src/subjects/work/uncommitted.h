/*
 * Lists the uncommitted work of a protected checkout for the kernel, once. An amendment keeps that
 * list, since what the job has changed since is not the user's work.
 */
#pragma once

#include "spec/anchoring.h"

/* With `by_keeper`, the list is left to uncommitted_fill(), so that git is asked only once. */
void uncommitted_add(struct anchoring *anchors, const char *root, bool by_keeper);
bool uncommitted_is_awaited(const struct spec *spec, const char *root);
MUST_CHECK int uncommitted_fill(struct spec *spec, const struct mounts *mounts, const char *root,
                                const struct strlist *paths, struct error *error);
/* Gives up the lists of checkouts that are no longer protected. */
void uncommitted_release(struct spec *spec);
