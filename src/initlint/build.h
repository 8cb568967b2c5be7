/* Walks a Dockerfile as a build would, and keeps what each stage says about PID 1. */
#pragma once

#include "initlint/stage.h"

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
