/* Starts the privileged helper: by fork as root, and otherwise through the service or sudo. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

#define HELPER_VERB "run-helper"

/* Both return the channel to it. The second goes the first one's way, and asks for no password. */
MUST_CHECK int launcher_start(bool *by_service, struct error *error);
MUST_CHECK int launcher_restart(bool by_service, struct error *error);

/* What HELPER_VERB does under sudo. */
MUST_CHECK int launcher_serve(const char *address, struct error *error);
