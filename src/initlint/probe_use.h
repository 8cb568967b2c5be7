/* Whether a CI file or a script runs init-probe. */
#pragma once

#include <stdbool.h>

/* A comment, an echo and the name of a step do not count. `path` tells YAML from a script. */
bool probe_use_found(const char *path, const char *text);
