/* What a run's events teach: the fewest entries of a policy under which they would have passed. */
#pragma once

#include "base/json.h"

struct lesson {
    char *key; /* "write.allow", "allow" and so on */
    char *value;
    char *who;         /* needed it first; printable */
    const char *doubt; /* why a person should decide; NULL if it looks like honest work */
};

struct lessons {
    const char *home; /* with no symlink in it, or NULL */
    struct lesson *items;
    size_t count;
    bool needs_strict;
    int64_t lost; /* events that the log lacks */

    json_object *numbers; /* of the items, from 1, by key and value */
    json_object *writes;  /* by path, until lessons_finish() folds them */
    json_object *crowded; /* by directory: whether it holds what the run did not make */
};

#define AUTO_LESSONS CLEANUP(lessons_free)

/* Returns false for what is no event. */
bool lessons_add_event(struct lessons *lessons, json_object *event);
void lessons_finish(struct lessons *lessons);
void lessons_free(struct lessons *lessons);
