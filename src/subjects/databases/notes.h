/*
 * What the jobs of a checkout have created or left on database servers. A note is a file of sorted
 * 64-bit hashes, in the store's `databases/HASH`. To lose one only makes a database someone else's.
 */
#pragma once

#include "spec/spec.h"

#define NOTE_CREATED "created"
#define NOTE_LEFT "left"

/* A sorted set. */
struct items {
    __u64 *hashes;
    size_t count;
};

#define AUTO_ITEMS CLEANUP(items_free)

void items_free(struct items *items);
void items_merge(struct items *items, const struct items *more);
void items_hash(struct items *items, const struct strlist *texts);
bool items_have(const struct items *items, __u64 hash);
bool items_include(const struct items *items, const struct items *part);

/* Adds to the items, and returns whether there is such a note. */
bool notes_read(const struct spec *spec, __u64 key, const char *kind, struct items *items);
void notes_write(const struct spec *spec, __u64 key, const char *kind, const struct items *items);
void notes_forget(const struct spec *spec, __u64 key);
