/* A Compose project: files that override one another, with what they include and extend. */
#pragma once

#include "initlint/compose_service.h"

enum {
    COMPOSE_MAX_FILES = 256, /* that include and extends bring in */
    COMPOSE_MAX_DEPTH = 16,  /* of include, and of extends */
};

struct compose {
    struct services *services;
    struct expansion *expansion;
    struct failure *failure;
    /* Of the current project: */
    struct compose_layer root;   /* without a directory if there is none */
    const struct document *last; /* of the files that were added */
    struct compose_draft *drafts;
    size_t draft_count;
    struct document **files;
    size_t file_count;
    struct variables **environments;
    size_t environment_count;
};

bool compose_recognize(const struct document *manifest);

/* Merges a file over the ones before it, unless it starts another project. Takes the manifest. */
void compose_add(struct compose *compose, struct document *manifest);
/* Adds the current project's services to the list, unless something failed, and frees it. */
void compose_finish(struct compose *compose);
