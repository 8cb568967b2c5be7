/* A job's own temporary directory. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "sys/user.h"

/* A short, unused name on the file system of our TMPDIR. */
char *temp_choose(void);
MUST_CHECK int temp_create(const char *path, const struct user *owner, struct error *error);

/*
 * Removes it with our own rights, and adds the size of what it held to `bytes`. It follows no
 * symlink and enters no mount; whatever it has to leave is an error.
 */
MUST_CHECK int temp_remove(const char *path, uint64_t *bytes, struct error *error);
