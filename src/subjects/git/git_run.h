/* Runs git for an answer, unmoved by the GIT_ variables that a hook or a test may have leaked. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/strlist.h"

struct git_call {
    const char *directory; /* where it runs, which is also the work tree */
    const char *git_dir;   /* relative to that */
    uid_t user;            /* only root can name another */
    char *const *argv;
};

/*
 * Adds the lines, each of which git must end with a NUL. -EIO with git's complaint if it fails;
 * -ENOENT if it is not installed.
 */
MUST_CHECK int git_run(const struct git_call *call, struct strlist *lines, struct error *error);
