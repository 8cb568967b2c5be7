/* The short texts in a rule that stand for several words. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

/* Splits a command line as a shell would, with quotes and backslashes but no expansion. */
MUST_CHECK int words_of_command(const char *line, struct strlist *words, struct error *error);

/* Splits a subcommand into its globs. `last` tells whether "" says that no operand follows. */
MUST_CHECK int words_of_subcommand(const char *phrase, struct strlist *globs, bool *last,
                                   struct error *error);

/* Splits a program's glob into one for each component, from the last to the first. */
MUST_CHECK int words_of_program(const char *glob, struct strlist *globs, struct error *error);
