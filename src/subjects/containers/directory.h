/* The relay's directory: a place that the engine and all its clients can see. */
#pragma once

#include "spec/spec.h"
#include "sys/user.h"

/* Sets the spec's relay to an unused name. */
MUST_CHECK int directory_choose(struct spec *spec, const struct user *user, struct error *error);
/* Call it as that user. Returns 0 or a negative errno. */
MUST_CHECK int directory_make(const struct spec *spec);
