/* The files that the lint was given, told apart by their content and read. */
#pragma once

#include "initlint/dockerfile.h"
#include "initlint/service.h"

struct inputs {
    struct dockerfile *dockerfiles;
    size_t dockerfile_count;
    struct services services;
    struct expansion expansion;
};

#define AUTO_INPUTS CLEANUP(inputs_free)

/* `paths` is NULL-terminated, and outlives `inputs`. */
MUST_CHECK int inputs_read(char *const *paths, struct inputs *inputs, struct error *error);
/* The given one that is this file, or NULL. `path` may be NULL. */
const struct dockerfile *inputs_find_dockerfile(const struct inputs *inputs, const char *path);
void inputs_free(struct inputs *inputs);
