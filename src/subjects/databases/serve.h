/* Serves a connection that may be a database's. */
#pragma once

#include "subjects/databases/session.h"

bool databases_are_relayed(const struct spec *spec);
/* Finds the protocol from whoever speaks first. Returns false if it is none of ours. */
bool databases_serve(struct visit *visit);
