/* Finds the machine's container engines, and marks their sockets for the kernel. */
#pragma once

#include "spec/spec.h"

/* Its name in the spec's relay directory. */
#define CONTAINER_RELAY_SOCKET "docker.sock"

/* Under the rule `container`, sets the spec's engine if there is one. Call it as the caller. */
MUST_CHECK int containers_survey(struct spec *spec, struct error *error);

/* The real path in a unix:// URL. NULL for none, for another kind, or if it does not exist. */
char *containers_socket_of(const char *url);
/* Where the docker CLI keeps its settings. */
char *containers_client_directory(const char *home);
/* The URL of one of its contexts. NULL for the default one, or an unknown one. */
char *containers_context_host(const char *home, const char *name);
