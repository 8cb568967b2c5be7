/* Writes a new guard's policy into the maps. */
#pragma once

#include "kernel/engine.h"
#include "spec/spec.h"

/* The PIDs and bindings then live in the maps alone, and leave the record. */
int guard_fill(const struct engine *engine, struct lg_guard *guard, struct spec *spec,
               struct error *error);
