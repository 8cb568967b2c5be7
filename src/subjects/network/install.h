/* Tells the hooks where a job may connect. */
#pragma once

#include "kernel/enforcer.h"
#include "spec/spec.h"

MUST_CHECK int connect_update(struct guard guard, const struct spec *spec, struct error *error);
