/* Writes a spec into the maps. */
#pragma once

#include "kernel/enforcer.h"
#include "spec/spec.h"

MUST_CHECK int fill_new_guard(struct guard guard, const struct spec *spec, struct error *error);

/* Brings a live guard's units, anchors, rules and record from `old` to `spec`, or leaves it be. */
MUST_CHECK int fill_amended_guard(struct guard guard, const struct spec *old,
                                  const struct spec *spec, struct error *error);
