/* Which `write.allow` entry would let a refused write pass. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

#include "base/strlist.h"
#include "places.h"

struct refused_change {
    const char *path;
    const char *home;
    enum lg_file_op op;
    bool existed;
    bool is_temporary; /* opened as mkstemp() does */
    const char *program;
    pid_t pid;
    struct strlist named; /* the absolute paths that its arguments may stand for */
};

/*
 * The narrowest entry under which the act passes, in the next run too. NULL if no entry can name
 * it, or only one that opens the files of every program. It waits for no file system.
 */
char *ground_entry_for(const struct refused_change *change);

/* Whether the directory holds the files of many programs, so that no entry should name it. */
bool ground_is_broad(const char *directory, const char *home);
bool ground_can_spell(const char *path);
/* With "~" for the home directory. */
char *ground_spelling(const char *path, const char *home);
/* Whether the file was there at `time`, in ms since the epoch. `unknown` if it cannot tell. */
bool ground_was_there(const struct statx *status, int64_t time, bool unknown);
