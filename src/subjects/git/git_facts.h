/* What a repository's config says when the guard begins: its settings and its remotes. */
#pragma once

#include "subjects/git/checkout_parts.h"
#include "sys/mounts.h"

/* `common` is the common directory that serves the work tree `tree`. */
MUST_CHECK int git_facts_add(struct checkout *checkout, const struct mounts *mounts,
                             const char *tree, const char *common, struct error *error);
