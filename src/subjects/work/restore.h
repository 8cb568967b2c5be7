/* Puts kept versions back. */
#pragma once

#include "subjects/work/attic.h"

/* It goes on after a file that fails, and returns the last such failure. */
MUST_CHECK int restore_put_back(const struct wish *wish, struct error *error);
