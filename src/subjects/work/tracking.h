/* Follows the changes in a tree while its job runs, and learns from the kernel whose each is. */
#pragma once

#include "base/json.h"
#include "subjects/work/latest.h"
#include "subjects/work/watch.h"

struct tracker {
    struct ledger ledger;
    struct watch watch;
    json_object *tracked_directories; /* as in struct work */
    struct overlooked overlooked;
    char *refs_directory;  /* NULL if the job's git cannot drop any */
    json_object *refs;     /* that the journal has */
    json_object *new_refs; /* that it is to get */
    bool refs_are_stale;
    bool has_seen_changes;
};

/* Reads what the watch has seen. Returns false if that was not all. */
bool tracker_read_events(struct tracker *tracker);
/* Makes it stale, with no telling who has written it. */
void tracker_note_unknown(struct tracker *tracker, struct item *item);
/* Looks at each stale name, and copies each that is due by then. */
void tracker_settle(struct tracker *tracker, int64_t until);
/* When the next is due, or INT64_MAX. */
int64_t tracker_next_due(const struct tracker *tracker);
