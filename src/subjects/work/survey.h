/* Finds the files in a tree that git could not bring back. */
#pragma once

#include "base/json.h"
#include "subjects/work/sorting.h"
#include "subjects/work/version.h"

enum work_flag {
    WORK_TRACKED = 1 << 0,
    WORK_UNCOMMITTED = 1 << 1, /* as opposed to ignored data */
    WORK_CLEAN = 1 << 2,       /* it is safe as long as its inner repository is */
    WORK_TOO_MUCH = 1 << 3,    /* a directory whose files are left out */
    WORK_UNREADABLE = 1 << 4,  /* the same */
};

struct work_file {
    char *path;
    struct version version;
    unsigned flags;
    char *staged; /* as in struct status_entry */
};

struct work {
    const struct sorting *sorting;
    bool needs_git;  /* or else a tree on which git fails is all data */
    bool wants_data; /* or only what is uncommitted */
    int64_t file_max;
    int64_t bytes_max; /* of the files up to that size in one directory of data */
    /* Called before a directory is read, for each in which work could turn up. */
    void (*enter)(void *context, const char *directory);
    void *context;

    struct work_file *files; /* rebuilt ones are left out, but for compiled programs */
    size_t count;
    json_object *tracked_directories; /* those with a rebuilt name, at least */
};

#define AUTO_WORK CLEANUP(work_free)

MUST_CHECK int work_survey(struct work *work, struct error *error);
void work_free(struct work *work);
