/* A cap on a cgroup's memory. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

#include "base/error.h"

/*
 * A cgroup with processes cannot hand a controller down. So this gives the nearest one at or above
 * `cgroup` whose children have the memory controller, and turns it on at the root if none does.
 */
MUST_CHECK int memory_find_parent(const char *cgroup, uid_t member, char **parent,
                                  struct error *error);

/* Caps a new child of `parent`, which also takes over the limits that it has left with `from`. */
MUST_CHECK int memory_cap(int directory, int64_t bytes, const char *from, const char *parent,
                          struct error *error);
