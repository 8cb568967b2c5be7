/* Finds the parts of a git checkout from its files alone: a leaked GIT_DIR must not mislead us. */
#pragma once

#include "base/strlist.h"

struct checkout {
    struct strlist trees;    /* its root first; then submodules, and worktrees inside it */
    struct strlist git_data; /* their .git entries, git directories and common directories */
};

#define AUTO_CHECKOUT CLEANUP(checkout_free)

void checkout_survey(const char *root, struct checkout *checkout);
void checkout_free(struct checkout *checkout);
