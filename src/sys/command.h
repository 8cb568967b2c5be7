/* Becoming the user's command, and running one of the system's. */
#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "base/strlist.h"
#include "base/text.h"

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

/* Turns the status from waitpid() into the one that a shell would give. */
int command_status(int status);

struct launch {
    char *const *argv;
    char *const *variables;  /* NULL for ours */
    const char *directory;   /* NULL for ours */
    struct text *complaints; /* NULL to show them */
};

/*
 * Runs a program of the system's with no input, and appends what it printed. Returns its
 * command_status(), or a negative errno.
 */
MUST_CHECK int command_capture(struct launch launch, struct text *output);

/* The same for a program whose output is of no use, and that must succeed. */
MUST_CHECK int command_run(char **argv, struct error *error);
#define COMMAND_RUN(error, ...) command_run((char *[]){__VA_ARGS__, NULL}, (error))
