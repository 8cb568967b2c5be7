/* What is lost when git writes files of the work tree anew. */
#pragma once

#include "subjects/git/front/ask.h"

enum overwrite_source {
    FROM_INDEX,
    FROM_TREE,
    FROM_UNKNOWN, /* any tree at all */
    FROM_NOTHING, /* the files are deleted */
};

struct overwrite {
    enum overwrite_source source;
    const char *tree;
    const struct strlist *paths; /* pathspecs; NULL for the whole checkout */
    bool resets_index;
    bool only_staged; /* as `reset --merge`, it leaves a file alone unless the index changes */
    bool only_adds;   /* it leaves a file alone that the tree does not have */
    bool enters_submodules;
};

/* Adds the paths of the uncommitted work that it would destroy. */
MUST_CHECK int overwrite_losses(const struct git_call *call, const struct overwrite *overwrite,
                                struct strlist *lost);
