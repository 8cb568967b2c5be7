/* Starts the privileged helper: by fork as root, and otherwise through sudo. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

#define HELPER_VERB "run-helper"

/* Returns the channel to it. Only if `may_ask` can sudo ask for a password. */
MUST_CHECK int launcher_start(bool may_ask, struct error *error);

/* What HELPER_VERB does under sudo. */
MUST_CHECK int launcher_serve(const char *address, struct error *error);
