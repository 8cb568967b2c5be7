/* The journals of a tree's runs. */
#pragma once

#include "base/strlist.h"
#include "subjects/work/journal.h"

/* Where a journal goes that has nothing to tell but that its run was the last. */
#define RUN_QUIET "quiet"
/* How the guard's name starts in the journal of a `restore`. No guard has such a name. */
#define RUN_OF_RESTORE "restore."

struct run {
    char *file;
    char *name;
    const char *address; /* of its keeper */
    int64_t began;       /* in nanoseconds */
    bool is_complete;    /* for its reader to set: no change can lack its record */
    struct journal journal;
};

struct runs {
    struct run *items; /* the newest first */
    size_t count;
};

#define AUTO_RUNS CLEANUP(runs_free)

/* Fails if any journal cannot be read, since nothing is known then of the objects that it names. */
MUST_CHECK int runs_read(const char *shelf, struct runs *runs, struct error *error);
void runs_free(struct runs *runs);
bool run_has_ended(const struct run *run);

struct run_head {
    const char *root;
    const char *name;
    const char *address;
    int64_t began;
    int64_t days;
    int64_t bytes_max; /* of the versions that may go sooner */
};

char *run_file(const char *shelf, const struct run_head *head);
void run_encode_head(struct text *bytes, const struct run_head *head);
/* Opens the journal to append, after making it if need be. It cannot expire while it is open. */
MUST_CHECK int run_open(const char *shelf, const struct run_head *head);
