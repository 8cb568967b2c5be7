/* Builds events in the format of docs/events.md. `record` is the guard's. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/json.h"
#include "event.h"

json_object *encode_kernel_event(json_object *record, const struct lg_event *raw, size_t size);
json_object *encode_lost(json_object *record, uint64_t count);
/* Describes a live process from /proc. */
json_object *encode_orphan(json_object *record, const char *action, int pid, int64_t start_time);

/* A moment on CLOCK_BOOTTIME as UTC, to the millisecond. */
json_object *encode_time(int64_t boot_time);
