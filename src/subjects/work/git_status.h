/* Asks git what it has of a work tree. Paths are absolute. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

struct status_entry {
    char *path;
    char state;        /* 'M' for any change to a tracked file, '?' untracked, '!' ignored */
    bool is_directory; /* an ignored one, or a repository */
    char *staged;      /* "MODE,OBJECT" if only the index has that version; else NULL */
};

struct status {
    struct status_entry *entries;
    size_t count;
};

#define AUTO_STATUS CLEANUP(status_free)

void status_free(struct status *status);

/*
 * Git runs as the owner of the repository, since it obeys the configuration there. -EPERM if we
 * cannot be that user. Each line of its answer must end with a NUL.
 */
MUST_CHECK int git_ask(const char *tree, char *const *argv, struct strlist *lines,
                       struct error *error);
/* Submodules are left out. */
MUST_CHECK int git_status_read(const char *tree, struct status *status, struct error *error);
/* Adds the tracked files at or below these paths, or all for NULL. */
MUST_CHECK int git_list_tracked(const char *tree, const struct strlist *paths,
                                struct strlist *tracked, struct error *error);
/* Adds those whose changes git has been told to overlook. */
MUST_CHECK int git_list_overlooked(const char *tree, struct strlist *paths, struct error *error);
