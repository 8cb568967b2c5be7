/* The globs of databases.allow, as the automaton that the database rule reads. */
#pragma once

#include "kernel/engine.h"
#include "spec/spec.h"

MUST_CHECK int databases_install(struct guard guard, const struct spec *spec, struct error *error);
