/* The events that a JUnit or Markdown report lists. Its size is bounded, whatever the job does. */
#pragma once

#include "events/summary.h"

/* Past either limit, only the first event of each action and rule is still listed. */
#define DIGEST_EVENTS 1000
#define DIGEST_BYTES (512 << 10)
/* Past this, none is. GitHub takes a job summary of up to 1 MiB. */
#define DIGEST_BYTES_MAX (768 << 10)

/* Every string is printable. */
struct digest_entry {
    bool is_denial;
    char *time;
    char *rule; /* the kind, for an event without one */
    char *scope;
    char *headline;
    char *details; /* whole lines */
};

struct digest {
    struct digest_entry *entries;
    size_t count;
    size_t bytes;
    int64_t denials; /* among the entries */
    int64_t omitted;
    json_object *seen; /* counted by "ACTION RULE" */
};

void digest_add(struct digest *digest, json_object *event);
void digest_free(struct digest *digest);

void report_write_junit(FILE *out, const struct digest *digest, const struct summary *summary);
void report_write_markdown(FILE *out, const struct digest *digest, const struct summary *summary);
