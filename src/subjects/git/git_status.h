/* Asks git which files hold work that it could not bring back. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/*
 * Adds the absolute path of each file in the work tree that is modified, or untracked and not
 * ignored. Submodules and the nested repositories in `surveyed_apart` are left out. Git runs as the
 * owner of the repository, since it obeys the configuration there; -EPERM if we cannot be that
 * user.
 */
MUST_CHECK int git_status_list(const char *tree, const struct strlist *surveyed_apart,
                               struct strlist *paths, struct error *error);
