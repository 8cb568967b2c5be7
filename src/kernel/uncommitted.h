/* Writes the surveys of uncommitted work as the tables that include/files.h describes. */
#pragma once

#include "kernel/engine.h"
#include "spec/spec.h"

/* Comes before the anchors that point at the tables. */
MUST_CHECK int uncommitted_install(struct guard guard, const struct spec *spec,
                                   struct error *error);
