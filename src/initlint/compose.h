/* A Compose project: files that override one another, with what they include and extend. */
#pragma once

#include "initlint/compose_service.h"

enum {
    COMPOSE_MAX_FILES = 256, /* that include and extends bring in */
    COMPOSE_MAX_DEPTH = 16,  /* of include, and of extends */
};

struct compose;

#define AUTO_COMPOSE CLEANUP(compose_free)

bool compose_recognize(const struct manifest *manifest);

struct compose *compose_new(struct services *services, struct expansion *expansion,
                            struct manifest_failure *failure);
/* Merges a file over the ones before it, unless it starts another project. Takes the manifest. */
void compose_add(struct compose *compose, struct manifest *manifest);
/* Adds the services of the current project to the list. */
void compose_finish(struct compose *compose);
void compose_free(struct compose **compose);
