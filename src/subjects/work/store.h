/*
 * A user's copies. Each step leaves the store whole, wherever its process is killed.
 *
 *     format                    its version
 *     objects/ID                a content, under its hash
 *     trees/HASH/latest         a journal of what the last keeper knew of a tree
 *     trees/HASH/runs/TIME      a journal of what one run replaced
 *     databases/HASH/           see subjects/databases/notes.h
 */
#pragma once

#include "base/error.h"
#include "subjects/work/version.h"
#include "sys/user.h"

struct store {
    char *path;
    int lock; /* -1 until it is open */
    int objects;
    int64_t added; /* the bytes that this process has put in */
};

#define AUTO_STORE CLEANUP(store_free)

/* NULL if the user has no home. */
char *store_locate(const struct user *user);
struct store store_at(const char *path);
/* -ENOENT if it is not there, and is not to be made. */
MUST_CHECK int store_open(struct store *store, bool creates, struct error *error);
void store_free(struct store *store);
/* The directory of one tree's journals. */
char *store_shelf(const struct store *store, const char *root);

/* Hold it from putting an object, or finding one, until a journal names it. */
void store_lock(const struct store *store);
void store_unlock(const struct store *store);

bool store_has(const struct store *store, const struct version *version);
/*
 * Copies what `path` is, and gives `version` its id. -ESTALE if the file is not that version
 * throughout. Over `size_max`, it must be a reflink, or else -EFBIG. Returns 1 for such a one.
 */
MUST_CHECK int store_put(struct store *store, const char *path, int64_t size_max,
                         struct version *version);
/* -EBADMSG if the object is damaged. */
MUST_CHECK int store_open_object(const struct store *store, const struct version *version);

/* Makes a directory and those above it, for the user alone. */
MUST_CHECK int store_make_directory(const char *path);
/* By reflink if it can. */
MUST_CHECK int store_copy_content(int from, int to);
