/* Makes a spec of a policy, and has each subject add what it finds on the machine. */
#pragma once

#include "spec/spec.h"

/* The job's own checkout is the one around the current directory, unless `attach` names some. */
MUST_CHECK int spec_from_policy(const struct policy *policy, bool supervised, struct spec *spec,
                                struct error *error);
