/* Paths as a policy writes them. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

#define POLICY_FILE ".liveguard.yaml"

/*
 * Makes a path absolute and normal, with "~" for `home`, relative to `dir` or else the current
 * directory. Symbolic links stay, except where ".." follows one.
 */
MUST_CHECK int policy_path(const char *path, const char *dir, const char *home, char **absolute,
                           struct error *error);

/*
 * Replaces ${UID}, and a leading ${NAME} or ${NAME:-DEFAULT}. Returns NULL if that variable holds
 * no absolute path and has no default.
 */
char *policy_expand(const char *path, uid_t uid);

/* If it has been deleted, the nearest directory that is left of its path. */
MUST_CHECK int policy_current_directory(char **dir, struct error *error);

/* Gives the nearest directory at or above this one that holds ".git", or NULL. */
MUST_CHECK int policy_checkout_root(const char *dir, char **root, struct error *error);

/* Finds the nearest .liveguard.yaml up to the checkout's root. Gives NULL if there is none. */
MUST_CHECK int policy_discover(char **file, struct error *error);
