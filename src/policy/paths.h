/* Paths as a policy writes them. */
#pragma once

#include "base/error.h"

/*
 * Makes a path absolute and normal, with "~" for `home`, relative to `dir` or else the current
 * directory. Symbolic links stay, except where ".." follows one.
 */
int policy_path(const char *path, const char *dir, const char *home, char **absolute,
                struct error *error);

/* The nearest directory at or above this one that holds ".git", or NULL. */
char *policy_checkout_root(const char *dir);

/* Finds the nearest .liveguard.yaml up to the checkout's root. Gives NULL if there is none. */
int policy_discover(char **file, struct error *error);
