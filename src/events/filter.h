/* Which events `tail` shows. */
#pragma once

#include <stdint.h>

#include "base/error.h"
#include "base/json.h"

struct event_filter {
    struct strlist rules; /* empty for all */
    int64_t since;        /* milliseconds since the epoch, both inclusive */
    int64_t until;
};

/*
 * Reads an age (90s, 1h30m, 7d, 1w), "now", @SECONDS since the epoch, or a date with an optional
 * time and zone in ISO 8601. Without a zone it is local time. `now` and the result are in
 * milliseconds since the epoch.
 */
MUST_CHECK int filter_parse_time(const char *text, int64_t now, int64_t *time, struct error *error);
int64_t event_time(json_object *event);
bool filter_passes(const struct event_filter *filter, json_object *event);
