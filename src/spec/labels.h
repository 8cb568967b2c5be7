/* Tells the kernel where to look for the name of a test. */
#pragma once

#include "spec/spec.h"

void labels_add_marks(struct spec *spec, const struct policy *policy);
