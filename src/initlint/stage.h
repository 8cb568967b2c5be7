/* What one stage of a Dockerfile says about PID 1. */
#pragma once

#include "initlint/dockerfile.h"
#include "initlint/inventory.h"
#include "initlint/variables.h"

/* A file or directory that COPY or ADD takes from the build context, or from a heredoc. */
struct build_copy {
    char *source;
    char *destination;
    const char *content; /* of the heredoc */
};

struct build_stage {
    char *name; /* NULL if it has none */
    const struct dockerfile_instruction *from;
    const struct build_stage *parent;
    char *base; /* the outside image at the root of its ancestry; NULL for scratch */
    const struct dockerfile_instruction *entrypoint; /* its own or inherited; may be NULL */
    const struct dockerfile_instruction *cmd;
    char *workdir;
    struct variables variables;
    struct inventory inventory;
    struct build_copy *copies; /* its own */
    size_t copy_count;
};
