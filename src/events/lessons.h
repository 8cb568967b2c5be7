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
    json_object *notes;   /* what subjects gather until lessons_finish() */
};

#define AUTO_LESSONS CLEANUP(lessons_free)

/* Returns false for what is no event. */
bool lessons_add_event(struct lessons *lessons, json_object *event);
void lessons_finish(struct lessons *lessons);
void lessons_free(struct lessons *lessons);

/* For subjects. A lesson that is there already only gains the doubt. */
void lessons_add(struct lessons *lessons, const char *key, const char *value, const char *who,
                 const char *doubt);
/* The same for the entry that the event offers. */
void lessons_add_offer(struct lessons *lessons, json_object *event, const char *who,
                       const char *doubt);
/* An object that lasts as long as the lessons. */
json_object *lessons_notes(struct lessons *lessons, const char *topic);
