/*
 * Surveys the uncommitted work of a protected checkout, once. An amendment keeps that survey, since
 * what the job has changed since is not the user's work.
 */
#pragma once

#include "spec/anchoring.h"

/* `trees` are the checkout's work trees. Those outside `root` are left out. */
void uncommitted_add(struct anchoring *anchors, const char *root, const struct strlist *trees);
/* Gives up the surveys of checkouts that are no longer protected. */
void uncommitted_release(struct spec *spec);
