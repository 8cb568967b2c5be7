/* The anchors of a path that is read-only to the job. */
#pragma once

#include "spec/anchoring.h"

void protected_add(struct anchoring *anchors, const char *path);
MUST_CHECK int protected_still_holds(const struct spec *spec, const struct mounts *mounts,
                                     const char *path, struct error *error);
