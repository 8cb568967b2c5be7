/*
 * The tree of pins, and the lock on it. Each build has a directory, LAYOUT-HASH, so no binary ever
 * runs on another's programs. This much holds for all, so that any can list and end their guards:
 *
 *     BUILD/guards/NAME   the guard's record, in JSON, whose "slot" indexes
 *     BUILD/maps/guards   an array whose values start with a 32-bit id; 0 switches the guard off
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/strlist.h"
#include "base/text.h"
#include "sys/own_files.h"

/* Waits for the lock and returns its descriptor. Without `create`, -ENOENT if there is no tree. */
MUST_CHECK int pins_lock(bool create, struct error *error);
/* Also removes the tree's root if it is empty. */
void pins_unlock(int *lock);

/* Makes the directories for a build's maps, programs and links. */
MUST_CHECK int pins_create(const char *build, struct error *error);
/* An io_uring, or -1. Until it is closed, the build's links stay attached without their pins. */
int pins_hold_links(const char *build);
/* Removes its links, which the kernel drops in the background. False if that left anything. */
bool pins_detach(const char *build);
/* The same, and then its whole directory. */
void pins_remove(const char *build);
#define PINS_ASIDE "-damaged-"
#define PINS_LOST "some of its pins were removed"
/* Renames it, so that its guards count as another build's, and the next one loads afresh. */
MUST_CHECK int pins_set_aside(const char *build, struct error *error);

/* BUILD/KIND/NAME. */
char *pins_path(const char *build, const char *kind, const char *name);
int pins_open(const char *build, const char *kind, const char *name);
/* Bytes in a pinned map, which storing replaces in one step. Both return a bare errno. */
MUST_CHECK int pins_store(const char *build, const char *kind, const char *name,
                          const struct text *bytes);
MUST_CHECK int pins_fetch(const char *build, const char *kind, const char *name,
                          struct text *bytes);
/* Adds the names in BUILD/KIND, if that exists; with both empty, the builds. */
MUST_CHECK int pins_list(const char *build, const char *kind, struct strlist *names,
                         struct error *error);
