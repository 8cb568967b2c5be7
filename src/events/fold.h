/*
 * Prints events for people. One act can be refused dozens of times, as git tries file after file
 * and dash directory after directory: it is shown once, and later with a count.
 */
#pragma once

#include "base/json.h"

#define FOLD_ACTS 16

struct fold {
    FILE *out;
    struct fold_act {
        char *key;
        char *prefix;
        json_object *last;
        int64_t unshown;
    } acts[FOLD_ACTS];
    size_t next;
};

void fold_print(struct fold *fold, const char *prefix, json_object *event);
/* Prints the counts that are due. */
void fold_flush(struct fold *fold);
void fold_free(struct fold *fold);
