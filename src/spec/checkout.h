/* Finds the parts of a git checkout from its files: a leaked GIT_DIR must not mislead us. */
#pragma once

#include "spec/git_config.h"
#include "spec/spec.h"

struct checkout {
    struct strlist trees;    /* its root first; then submodules and every registered worktree */
    struct strlist git_data; /* their .git entries, git directories and common directories */
    struct strlist own_data; /* the part of `git_data` that serves the root and the trees in it */
    struct strlist repositories; /* the common directories alone */
    struct spec_mark *facts;     /* what held when the guard began */
    size_t fact_count;
    struct git_listings listings;
};

#define AUTO_CHECKOUT CLEANUP(checkout_free)

/* Passes over what does not exist. Any other failure is returned, as its own errno. */
MUST_CHECK int checkout_survey(const char *root, struct checkout *checkout, struct error *error);
void checkout_free(struct checkout *checkout);
