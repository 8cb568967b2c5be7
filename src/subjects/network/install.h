/* Tells the hooks what a guard's job may send to. */
#pragma once

#include "kernel/enforcer.h"
#include "spec/spec.h"

MUST_CHECK int connect_install(struct guard guard, const struct spec *spec, struct error *error);
