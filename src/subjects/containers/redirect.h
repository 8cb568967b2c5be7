/* Brings the clients that go straight to the engine's socket to the relay, where the kernel can. */
#pragma once

#include "spec/spec.h"

/* For a guard that is on and has a relay. `guards` is that map. */
void redirect_start(const struct spec *spec, int guards, int cgroup);
