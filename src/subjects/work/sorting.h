/* Sorts the names in a tree by what a policy says of them. All paths are absolute. */
#pragma once

#include "spec/spec.h"
#include "sys/mounts.h"

struct name_glob {
    char *glob;
    char first; /* the literal bytes at its ends, or 0: most names fail on those */
    char last;
    bool excludes;
    bool is_path;
    bool is_for_directories;
};

struct name_globs {
    struct name_glob *items;
    size_t count;
};

struct sorting {
    const struct spec *spec;
    const char *root;
    struct name_globs rebuilt;
    struct name_globs precious;
    struct strlist free_names; /* of write.allow */
    struct strlist free_paths;
    struct strlist mounted; /* the mount points that belong to the tree */
    struct strlist apart;   /* what lies below the root, but is no part of the tree */
};

#define AUTO_SORTING CLEANUP(sorting_free)

void sorting_init(struct sorting *sorting, const struct spec *spec, const struct mounts *mounts,
                  const char *root);
void sorting_free(struct sorting *sorting);

/* Whether write.allow names it, or a directory between it and the root. */
bool sorting_is_free(const struct sorting *sorting, const char *path);
bool sorting_is_apart(const struct sorting *sorting, const char *path);
/* These two go by the name alone, and so hold only for what git does not track. */
bool sorting_is_rebuilt(const struct sorting *sorting, const char *path, bool is_directory);
bool sorting_is_precious(const struct sorting *sorting, const char *path);
/* Whether it is a compiled program, library or object. */
bool sorting_is_compiled(const char *path);

/* Its path from the root. */
const char *sorting_inner(const struct sorting *sorting, const char *path);

#define CACHE_TAG "CACHEDIR.TAG"
