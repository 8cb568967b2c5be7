/* The words of systemd, cgroupfs and git that the hooks must know. All guards share them. */
#pragma once

#include "kernel/engine.h"

int vocabulary_install(const struct engine *engine, struct error *error);
