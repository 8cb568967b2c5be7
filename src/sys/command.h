/* Becoming the user's command. */
#pragma once

#include <stdbool.h>

#include "base/strlist.h"

enum {
    EXIT_NOT_STARTED = 125,
    EXIT_CANNOT_EXECUTE = 126,
    EXIT_NOT_FOUND = 127,
};

/* Removes the variables for which `strips` is true, given each as NAME=VALUE. */
void command_strip_environment(bool (*strips)(const void *context, const char *variable),
                               const void *context);
/* Sets each NAME=VALUE, in place of every inherited value. */
void command_bind_environment(const struct strlist *bindings);

/* Executes it. If that fails, says why and returns 126 or 127. */
int command_exec(char **argv, bool under_sudo);
