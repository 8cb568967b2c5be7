/* Reads several guards' logs as one stream, in order of time. */
#pragma once

#include "base/json.h"
#include "events/reader.h"

struct merge {
    struct merge_source {
        struct log_reader reader;
        json_object *head;
        int64_t time;
    } * sources;
    size_t count;
    json_object *names; /* of the sources, as a set: a busy runner has thousands of logs */
};

void merge_free(struct merge *merge);
/* Adds the logs that are new among `names`, and looks for more in all of them. */
void merge_refresh(struct merge *merge, const struct strlist *names);
/* The caller owns the event. NULL if there is none until the next refresh. */
json_object *merge_next(struct merge *merge);
