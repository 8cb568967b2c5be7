/* Enough of the shell's syntax to see which commands a text holds. wordexp() might run them. */
#pragma once

#include "base/strlist.h"
#include "initlint/variables.h"

/* How often a caller looks for commands inside a word, as in sh -c '...'. */
#define SHELL_MAX_DEPTH 4

/*
 * Replaces `words` with the next simple command of `*script`, and returns false after the last.
 * Comments are dropped; a redirection becomes the word "<" or ">". Without `variables`,
 * references stay as they are written.
 */
bool shell_next_command(const char **script, const struct variables *variables,
                        struct strlist *words);

/* Splits at blanks and removes quotes, but knows neither comments nor operators. */
void shell_split(const char *text, char escape, const struct variables *variables,
                 struct strlist *words);

/* The command without the assignments, keywords and prefixes such as sudo in front of it. */
char *const *shell_program(const struct strlist *words);

bool shell_is_shell(const char *program);
