/* Brings the clients that go straight to the engine's socket to the relay. */
#pragma once

#include "kernel/engine.h"
#include "spec/spec.h"

/*
 * For a guard that is on and has a relay. It closes `engines` first, since it follows paths of the
 * caller's. Where it cannot be done, such a client finds the socket closed, and is told so.
 */
void redirect_start(struct engines *engines, struct guard guard, const struct spec *spec,
                    int cgroup);
