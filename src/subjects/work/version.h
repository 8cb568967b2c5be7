/* One state of a file, a symlink or a directory. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/must_check.h"

#define VERSION_ID_BYTES 16

struct version {
    uint8_t id[VERSION_ID_BYTES]; /* of its content; zeros until that is copied */
    int64_t size;
    uint64_t stamp; /* changes with anything about the file */
    uint32_t mode;  /* 0 if there is no such file */
    uint32_t uid;
    uint32_t gid;
    uint32_t look; /* changes with what a write or a chmod does, but not with a link or an ACL */
};

/* Sockets, pipes and devices count as absent. A failure gives an absent one too. */
int version_of_path(const char *path, struct version *version);
/* Opens the content of what `name` is now; for a symlink, that is its target's name. */
MUST_CHECK int version_open_content(int directory, const char *name);
MUST_CHECK int version_hash(int content, uint8_t id[VERSION_ID_BYTES]);

bool version_is_copied(const struct version *version);
bool version_equals(const struct version *one, const struct version *other);
/* Whether the path now has this content and mode. */
bool version_is_at(const struct version *version, const char *path);
char *version_hex(const struct version *version);
