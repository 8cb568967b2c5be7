/* An event on its way from the kernel's record to JSON, and how subjects fill in its target. */
#pragma once

#include "base/json.h"
#include "event.h"
#include "events/redact.h"

struct denial {
    const struct spec *spec;
    const struct harmless *harmless;
    const struct lg_event *raw;
    const char *bytes;    /* of the target */
    struct strlist texts; /* the same, split at each NUL */
    json_object *event;
    json_object *target;
};

struct event_kind {
    __u8 number; /* enum lg_kind */
    const char *name;
    void (*set_target)(const struct denial *denial);
    bool hides_arguments; /* of the actor */
};

/* Adds the target's "pid" and "comm", if it is a process. */
void denial_set_process(const struct denial *denial);
/* The texts are names from `base` down, the last first, so a cut takes those nearest to it. */
void denial_set_path(const struct denial *denial, const char *key, const char *base);
/* Replaces the rule's own words. */
void denial_advise(const struct denial *denial, const char *advice);

json_object *event_set_process(json_object *object, const struct lg_process *process);
void event_set_arguments(json_object *object, const struct harmless *harmless, const char *bytes,
                         size_t count, bool is_cut);
