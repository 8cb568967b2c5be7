/* Writes a spec into the maps. */
#pragma once

#include "kernel/engine.h"
#include "spec/spec.h"

/* A bit for each enum lg_rule. */
__u32 fill_rules_on(const struct spec *spec);

MUST_CHECK int fill_new_guard(struct guard guard, const struct spec *spec, struct error *error);

/* Brings a live guard's units, anchors, rules and record from `old` to `spec`, or leaves it be. */
MUST_CHECK int fill_amended_guard(struct guard guard, const struct spec *old,
                                  const struct spec *spec, struct error *error);
