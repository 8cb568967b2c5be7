/* The keys under `label`: where a test runner leaves the name of the test. */
#pragma once

#include "policy/settings.h"

MUST_CHECK int labels_add_variable(const struct policy_layer *layer, const char *name,
                                   struct error *error);
/* Takes SCRIPT=NUMBER. */
MUST_CHECK int labels_add_operand(const struct policy_layer *layer, const char *pair,
                                  struct error *error);
