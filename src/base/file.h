/* Whole-file reads and writes. Each returns 0 or a negative errno. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/error.h"
#include "base/strlist.h"
#include "base/text.h"

/* Appends the file to `content`. Returns -EFBIG once it holds more than `limit` bytes. */
MUST_CHECK int file_read(const char *path, size_t limit, struct text *content);
MUST_CHECK int file_read_fd(int fd, size_t limit, struct text *content);

MUST_CHECK int file_write_all(int fd, const void *bytes, size_t count);
/* Writes to a file that exists, as for cgroupfs. */
MUST_CHECK int file_write_at(int dir, const char *name, const char *content);

/* Adds the sorted names in a directory, without "." and "..". */
MUST_CHECK int file_list(const char *path, struct strlist *names);

/* Whether `path` is `root` or lies below it. Both are absolute and normal. */
bool path_within(const char *path, const char *root);
char *path_join(const char *dir, const char *name);
/* The absolute path without its last component; "/" stays "/". */
char *path_parent(const char *path);
/* `path` itself if it is absolute. */
char *path_from(const char *dir, const char *path);
/* Resolves as much of an absolute path as exists, since the rest may be made later. */
char *path_future(const char *path);
