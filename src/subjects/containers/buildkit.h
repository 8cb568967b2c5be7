/* buildx names its tags in BuildKit's Solve call, inside the connection that /grpc hijacks. */
#pragma once

#include "subjects/containers/call.h"

/* Gives the call a sieve, if any tag is kept. */
void buildkit_connect(struct call *call);
