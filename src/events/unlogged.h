/*
 * The events of a `run` that found no room in the log. Any command may be the one that drains them,
 * so they wait in memory for the helper. A guard is known by the id of its cgroup.
 */
#pragma once

#include <stdint.h>

#include "base/json.h"

/* Marks the event as "unlogged". Past a megabyte it is only counted. */
void unlogged_add(uint64_t cgroup, json_object *event);
/* A descriptor for their lines, or -1 if there are none. */
int unlogged_open(uint64_t cgroup);
void unlogged_remove(uint64_t cgroup);
