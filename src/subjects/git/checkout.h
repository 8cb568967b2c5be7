/* Finds the parts of a git checkout from its files: a leaked GIT_DIR must not mislead us. */
#pragma once

#include "subjects/git/checkout_parts.h"

#define AUTO_CHECKOUT CLEANUP(checkout_free)

/* Passes over what does not exist. Any other failure is returned, as its own errno. */
MUST_CHECK int checkout_survey(const char *root, struct checkout *checkout, struct error *error);
void checkout_free(struct checkout *checkout);
