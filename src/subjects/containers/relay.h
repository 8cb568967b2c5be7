/*
 * The process that stands between a job and its container engine. It runs as the job's user, forks
 * for each connection, and ends with the guard. The kernel keeps the job from the engine's own
 * socket, so without the relay the engine is closed.
 */
#pragma once

#include "spec/spec.h"
#include "sys/user.h"

/*
 * Starts it if the user can reach the spec's engine, and adds to the spec what the guard must know
 * of it. `gate` becomes a descriptor, or -1 for no relay. Closing that prompts a look at the guard.
 */
MUST_CHECK int relay_start(struct spec *spec, const struct user *user, int *gate,
                           struct error *error);
