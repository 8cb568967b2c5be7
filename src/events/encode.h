/* Builds events in the format of docs/reference.md. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/json.h"
#include "event.h"
#include "spec/spec.h"

json_object *encode_kernel_event(const struct spec *spec, const struct lg_event *raw, size_t size);
json_object *encode_lost(const struct spec *spec, uint64_t count);
/* One that the kernel did not make, with the present time and an empty target. */
json_object *encode_news(const struct spec *spec, const char *action, const char *kind);
/* Describes a live process from /proc. */
json_object *encode_orphan(const struct spec *spec, const char *action, int pid,
                           int64_t start_time);

/* A moment on CLOCK_BOOTTIME as UTC, to the millisecond. */
char *encode_time(int64_t boot_time);
