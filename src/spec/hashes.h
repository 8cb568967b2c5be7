/* As the kernel hashes text from a process, and a name in its own memory. */
#pragma once

#include <stddef.h>

#include "hash.h"
#include "sys/mounts.h"

__u64 hash_text(const char *text, size_t length);
__u64 hash_name(const char *name, size_t length);

/* A place, by its path from the root of a file system. Also gives its slot in the name filter. */
__u64 hash_inner_path(__u32 device, const char *inner, __u32 *slot);
/* The same for a path with no symlink in it. 0 if no mount holds it. */
__u64 hash_place(const struct mounts *mounts, const char *path);

__u64 hash_whole_name(const char *name);
