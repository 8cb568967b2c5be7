/* What a git checkout is made of. */
#pragma once

#include "spec/spec.h"
#include "subjects/git/git_config.h"

struct checkout {
    struct strlist trees;    /* its root first; then submodules and every registered worktree */
    struct strlist git_data; /* their .git entries, git directories and common directories */
    struct strlist own_data; /* the part of `git_data` that serves the root and the trees in it */
    struct strlist repositories; /* the common directories alone */
    struct strlist remotes;      /* the git directories of those on this machine */
    struct spec_mark *facts;     /* what held when the guard began */
    size_t fact_count;
    struct git_listings listings;
};
