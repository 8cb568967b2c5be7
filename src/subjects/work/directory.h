/* What a directory holds, read without a look at each file. */
#pragma once

#include "base/must_check.h"
#include "base/strlist.h"

struct directory {
    struct strlist directories; /* as paths; neither list has .git */
    struct strlist files;
    bool is_repository;
    bool is_cache;
    bool is_empty;
};

#define AUTO_DIRECTORY CLEANUP(directory_free)

/* One that has gone is empty. It follows no symlink at the end. */
MUST_CHECK int directory_read(const char *path, bool wants_files, struct directory *directory);
void directory_free(struct directory *directory);
