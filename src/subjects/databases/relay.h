/* The relay's part for database servers: a thread for each connection. */
#pragma once

#include "subjects/databases/session.h"

bool databases_are_relayed(const struct spec *spec);
/* Finds the protocol from whoever speaks first, and serves the client until it is done. */
void databases_serve(const struct relay *relay, const struct detour *detour, int server);

extern const struct relay_part databases_relay;
