/* Verbs and their options. Parsing, help, the man page and completions all read these tables. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "cli/policy_flags.h"

enum {
    EXIT_USAGE = 2,
    EXIT_DENIED = 122,
};

struct cli_args {
    const struct cli_verb *verb;
    void *flags; /* the verb's struct */
    struct policy_flags policy;
    char **operands; /* NULL-terminated */
    size_t operand_count;
};

struct cli_verb {
    const char *name;
    int position;         /* in the list of verbs; 0 hides it */
    const char *operands; /* as in the usage line; NULL if it takes none */
    const char *summary;
    const char *description; /* paragraphs, wrapped when printed */
    const char *example;     /* one command a line */
    const struct cli_option *options;
    size_t flags_size;
    bool takes_policy;
    bool takes_command;  /* the first operand ends the options */
    size_t max_operands; /* without a command */
    int usage_status;    /* EXIT_USAGE if 0 */
    int (*main)(const struct cli_args *args);
};

/* Defines a verb. The linker gathers them, so a verb lives in its own file alone. */
#define CLI_VERB(symbol)                                                                           \
    static const struct cli_verb symbol;                                                           \
    static const struct cli_verb *const symbol##_entry                                             \
        __attribute__((used, section("cli_verbs"))) = &(symbol);                                   \
    static const struct cli_verb symbol

/* NULL if it takes none. */
static inline const struct cli_option *cli_policy_options(const struct cli_verb *verb)
{
    return verb->takes_policy ? policy_options() : NULL;
}

const struct cli_verb *cli_find_verb(const char *name);
/* The listed verb that follows `verb`, the first for NULL, and NULL after the last. */
const struct cli_verb *cli_next_verb(const struct cli_verb *verb);

/* Parses the words after the verb. Returns 1 if they ask for help. */
MUST_CHECK int cli_parse(const struct cli_verb *verb, char **words, struct cli_args *args,
                         struct error *error);
void cli_args_free(struct cli_args *args);

/* Prints a usage error and returns the verb's status for one. */
#define cli_usage_error(verb, format, ...)                                                         \
    error_printf((verb)->usage_status ?: EXIT_USAGE,                                               \
                 "%s: " format "\n  `liveguard-bpf %s --help` shows the usage.", (verb)->name,     \
                 ##__VA_ARGS__, (verb)->name)
