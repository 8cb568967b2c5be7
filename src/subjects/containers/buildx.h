/*
 * Buildx notes the chosen builder together with the engine's address, and erases the choice when it
 * is run under another. So a job whose user has builders gets a copy of their store, in which the
 * relay's address stands for the engine's.
 */
#pragma once

#include "spec/spec.h"

/* Call it as the user. Returns 0 or a negative errno. */
MUST_CHECK int buildx_copy_store(const struct spec *spec, const char *home);
