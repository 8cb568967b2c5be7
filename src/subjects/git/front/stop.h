/*
 * A merge, rebase, cherry-pick, revert or am that has stopped midway. What it has put in the work
 * tree and the index is nobody's work: the same command would make it again.
 */
#pragma once

#include "subjects/git/front/ask.h"

struct stop {
    bool is_midway;
    char *git_directory;
    char *incoming;                 /* the commit that was being merged or applied, or NULL */
    bool has_merged;                /* AUTO_MERGE is the tree that it left */
    struct strlist unlike_incoming; /* sorted paths at which the index differs from each */
    struct strlist unlike_merged;
    struct text patch; /* that `am` was applying */
};

MUST_CHECK int stop_read(const struct git_call *call, struct stop *stop);
void stop_free(struct stop *stop);

/* The commit at which the rebase began, or NULL if there is no rebase. The caller frees it. */
char *stop_rebase_origin(const struct stop *stop);
/* The name of the object that it left at `path`, or NULL. The caller frees it. */
char *stop_merged_object(const struct git_call *call, const struct stop *stop, const char *path);

/* Must come before stop_has_staged(). */
MUST_CHECK int stop_compare_index(const struct git_call *call, struct stop *stop);
/* Whether what the index holds at `path` came from the stopped command. */
bool stop_has_staged(const struct git_call *call, const struct stop *stop, const char *path);
