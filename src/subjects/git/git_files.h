/* Reads git's small files. What does not exist reads as nothing; any other failure is an error. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"
#include "base/text.h"

/* Leaves `content->data` NULL unless `name` is a regular file. */
MUST_CHECK int git_read_file(const char *directory, const char *name, struct text *content,
                             struct error *error);
MUST_CHECK int git_list_directory(const char *directory, struct strlist *names,
                                  struct error *error);

/* Sets `real` to the real path of `path`, which may be relative to `directory`, or to NULL. */
MUST_CHECK int git_resolve(const char *directory, const char *path, char **real,
                           struct error *error);
/* The same for a file whose one line is `prefix` and a path: gitrepository-layout(5). */
MUST_CHECK int git_follow_pointer(const char *directory, const char *name, const char *prefix,
                                  char **real, struct error *error);
