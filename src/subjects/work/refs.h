/* What git has that a job could drop, with no reflog to find it by: branches, tags and stashes. */
#pragma once

#include "base/json.h"
#include "subjects/work/journal.h"

/* Maps a key for each to the command that brings it back. NULL if git gives no answer. */
json_object *refs_read(const char *tree);
/* The same for a version that only the index has. `staged` is as in struct status_entry. */
void refs_add_staged(json_object *refs, const char *staged, const char *inner);
/* Adds to `dropped` the journal's records of those that are not there now. */
void refs_find_dropped(const char *tree, const struct journal *journal, json_object *dropped);
/* The directory that holds them, or NULL. */
char *refs_directory(const char *tree);
