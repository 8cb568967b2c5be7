/* The words of systemd, cgroupfs and git that the hooks must know. All guards share them. */
#pragma once

#include "kernel/marks.h"

/* The caller frees the array. */
struct mark *vocabulary_compile(size_t *count);
MUST_CHECK int vocabulary_install(const struct engine *engine, struct error *error);
