/* The relay's part for connections that the kernel leads to it: a thread for each. */
#pragma once

#include "subjects/network/detour.h"

extern const struct relay_part detours_relay;

/* Whether the guard leads any connection there. */
bool detours_are_needed(const struct spec *spec);
