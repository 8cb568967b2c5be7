/* A guard's protected units in the kernel. */
#pragma once

#include "kernel/enforcer.h"
#include "spec/spec.h"

/* Makes the spec's the only ones, with no moment in which one that stays is missing. */
MUST_CHECK int units_install(struct guard guard, const struct spec *spec, struct error *error);
