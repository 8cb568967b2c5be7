/* Becoming the user's command, and running one of the system's. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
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

/* Runs a program of the system's and waits for it. Only its complaints are shown. */
MUST_CHECK int command_run(char **argv, struct error *error);
#define COMMAND_RUN(error, ...) command_run((char *[]){__VA_ARGS__, NULL}, (error))
