/* The anchors of the job's ground: where write-outside lets it change files. */
#pragma once

#include "spec/anchoring.h"

/* Whether anything asks where the job may write. */
bool ground_is_needed(const struct spec *spec);
/* Makes the checkout around the directory, or else that itself, the job's ground. */
void ground_at_start(struct anchoring *anchors, const char *directory);
/* A directory with no symlink in its path, and the mounts that belong to it. */
void ground_add_tree(struct anchoring *anchors, const char *directory);

/* A path of write.allow, and those of its entries that name no path. */
void ground_add_entry(struct anchoring *anchors, const char *entry);
void ground_add_names(struct spec *spec);
/* Whether one of the names in `path` is allowed anywhere. */
bool ground_allows_name(const struct spec *spec, const char *path);

/* A home is no ground just because it lies in a temporary directory, or below the current one. */
void ground_end_at_home(struct anchoring *anchors, const char *home);
/* Lets events name any file below `top`. */
void ground_add_landmarks(struct anchoring *anchors, const char *top);

/* Whether a resolved spec lets the job write at and below a path with no symlink in it. */
bool ground_holds(const struct spec *spec, const struct mounts *mounts, const char *path);
