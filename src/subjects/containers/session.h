/* Serves one connection of a client, over one connection to the engine. */
#pragma once

#include "subjects/containers/owner.h"

/* Returns when either side has gone. `engine` may be the negative errno of connecting to it. */
void session_serve(const struct owner *owner, int client, int engine);
