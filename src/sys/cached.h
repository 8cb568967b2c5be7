/*
 * Looks at a path that a job has named, in the kernel's caches alone, so that no file system can
 * make us wait. What nobody has used lately counts as absent.
 */
#pragma once

#include <stdbool.h>
#include <sys/stat.h>

/* Neither follows a symlink at the end. */
bool cached_exists(const char *path);
/* The type and the time of birth, as far as they are at hand. All zero if it is absent. */
struct statx cached_status(const char *path);
