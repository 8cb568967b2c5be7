/* The state of all guards, as `status --json` prints it. */
#pragma once

#include "base/error.h"
#include "base/json.h"

MUST_CHECK int status_gather(json_object **status, struct error *error);
