/* What a guard's job came to. */
#pragma once

#include "base/json.h"
#include "base/text.h"

struct counters {
    int64_t denied;
    int64_t audited;
    int64_t waived;
    int64_t lost;
};

struct summary {
    char *guard;
    struct counters counts; /* of the logged events, until the kernel's exact ones replace them */
    bool is_partial;        /* those could not be read, so there may have been more */
    int64_t orphans;
    int64_t pids_limit; /* that was hit, or 0 */
    int64_t memory_max; /* the same */
    int64_t oom_kills;
    int64_t temp_bytes;   /* that the job left in its TMPDIR */
    json_object *by_rule; /* the logged denied and audited events, counted by rule id */
    json_object *noted;   /* the last such event for each path */
    json_object *changes; /* to others' files: each has a `path`, `how` and the `way_back` */
};

#define AUTO_SUMMARY CLEANUP(summary_free)

void summary_free(struct summary *summary);
void summary_add_event(struct summary *summary, json_object *event);

/* Whether there is nothing to tell. */
bool summary_is_clean(const struct summary *summary);
/* One printable line: "2 denied (path 1, signal-outside 1), 1 orphan". */
void summary_describe(struct text *text, const struct summary *summary);
/* The part of it that counts waivers, losses and orphans, each after a comma. */
void summary_add_others(struct text *text, const struct summary *summary);
void summary_print(const struct summary *summary);
