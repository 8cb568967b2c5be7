/* The files that the lint reads, and places in them. */
#pragma once

#include "base/error.h"
#include "base/text.h"

enum {
    SOURCE_MAX_BYTES = 1 << 20,
    SOURCE_MAX_NAME_BYTES = 1024, /* a longer path or image name is cut */
};

struct place {
    const char *file;
    int line; /* 0 for nowhere */
};

/* Reads a file as UTF-8 with "\n" line ends and no byte-order mark. */
MUST_CHECK int source_read(const char *path, struct text *text, struct error *error);
/* The same for a file that another one names, which must not be a pipe or a device. */
MUST_CHECK int source_read_regular(const char *path, struct text *text, struct error *error);

bool source_same_file(const char *a, const char *b);

/* `path` as seen from `dir`, without "." and needless ".." components. */
char *source_resolve(const char *dir, const char *path);
char *source_dir(const char *path);
