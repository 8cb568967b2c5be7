/* Walks a Dockerfile as a build would, and keeps what each stage says about PID 1. */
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

struct build {
    const struct dockerfile *dockerfile;
    const struct variables *arguments;
    struct variables globals;
    struct build_stage *stages;
    size_t count;
};

#define AUTO_BUILD CLEANUP(build_free)

/* `arguments` holds the build arguments and the limit on work. Both inputs outlive `build`. */
MUST_CHECK int build_evaluate(const struct dockerfile *dockerfile,
                              const struct variables *arguments, struct build *build,
                              struct error *error);
const struct build_stage *build_find_stage(const struct build *build, const char *name);
void build_free(struct build *build);
