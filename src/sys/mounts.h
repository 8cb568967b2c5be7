/* Turns a path into the kernel's view of it: a file system, and a path from that one's root. */
#pragma once

#include <stdint.h>

#include "base/cleanup.h"
#include "base/error.h"

struct mount {
    uint64_t id;
    uint64_t parent;
    uint32_t device; /* as the kernel encodes it */
    char *root;      /* the directory of the file system that is mounted */
    char *point;
};

struct mounts {
    struct mount *items;
    size_t count;
};

#define AUTO_MOUNTS CLEANUP(mounts_free)

void mounts_parse(struct mounts *mounts, const char *mountinfo);
MUST_CHECK int mounts_read(struct mounts *mounts, struct error *error);
void mounts_free(struct mounts *mounts);

/* The mount that holds a path, or would if it existed. Symlinks are not followed. */
const struct mount *mounts_find(const struct mounts *mounts, const char *path);
/* The path from the root of the mount's file system. */
char *mount_inner_path(const struct mount *mount, const char *path);
