/* Finds the machine's container engines, and marks their sockets for the kernel. */
#pragma once

#include "spec/spec.h"

/* Under the rule `container`, sets the spec's engine if there is one. Call it as the caller. */
MUST_CHECK int containers_survey(struct spec *spec, struct error *error);
MUST_CHECK int containers_mark_relay(struct spec *spec, const char *socket, struct error *error);

/* The real path in a unix:// URL. NULL for none, for another kind, or if it does not exist. */
char *containers_socket_of(const char *url);
