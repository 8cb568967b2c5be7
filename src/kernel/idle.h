/*
 * After its last guard, an enforcer is detached but stays loaded, beside the tree of pins. That
 * costs other processes nothing, and spares the next guard the verifier. All of this needs the
 * lock.
 */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Takes the place of any other idle one. What is damaged, or cannot be kept, is removed. */
void idle_enter(const char *build);
/* Brings it back, with nothing attached. Returns false if there is no whole one of this build. */
bool idle_leave(const char *build);
/* Unloads what is idle. It takes the lock itself. */
MUST_CHECK int idle_unload(struct error *error);
