/* The work in a checkout that git could not bring back. A deletion is none. */
#pragma once

#include "subjects/git/front/ask.h"

/* Paths are from the top of the work tree. */
struct unsaved {
    struct strlist edited; /* the file's content is nowhere else; this includes untracked files */
    struct strlist staged; /* the index holds content that is in no commit */
    struct strlist masked; /* those of `edited` that --assume-unchanged keeps out of every diff */
};

/* A changed submodule counts only for a command that `enters_submodules`. */
MUST_CHECK int unsaved_find(const struct git_call *call, bool enters_submodules,
                            struct unsaved *unsaved);
void unsaved_free(struct unsaved *unsaved);
