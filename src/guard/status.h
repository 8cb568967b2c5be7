/* The state of the guards, as `status --json` prints it. */
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/text.h"

/* Only of those that `viewer` has made, unless that is root. */
MUST_CHECK int status_gather(uid_t viewer, struct text *status, struct error *error);
