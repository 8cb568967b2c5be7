/* The service's first process. It reads nothing from a caller, and forks for each. */
#pragma once

#include "base/error.h"

#define SERVICE_VERB "serve"

/* On the socket that systemd hands over. It returns only with a failure. */
MUST_CHECK int daemon_serve(struct error *error);
