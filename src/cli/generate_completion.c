/* Both shells get the bare tables. Their scripts decide what a value such as FILE completes to. */
#include <string.h>

#include "cli/cli.h"
#include "cli/generate.h"

/* Prints text for the inside of single quotes, with a backslash before each of `special`. */
static void print_quoted(const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            printf("'\\''");
        else if (strchr(special, *text))
            printf("\\%c", *text);
        else
            putchar(*text == '\n' ? ' ' : *text);
    }
}

static void print_bash_options(const struct cli_option *option)
{
    for (; option && option->name; option++) {
        printf("            [--%s]='", option->name);
        print_quoted(option->value ?: "", "");
        printf("'\n");
    }
}

static void print_zsh_options(const struct cli_option *option)
{
    for (; option && option->name; option++) {
        printf("            '%s--%s%s[", option->repeats ? "*" : "", option->name,
               option->value ? "=" : "");
        print_quoted(option->help, "\\[]:");
        putchar(']');
        if (option->value) {
            printf(": :_liveguard_bpf_value \"");
            print_quoted(option->value, ":");
            putchar('"');
        }
        printf("'\n");
    }
}

/* Prints a function that sets `operands` and `flags` for the verb in $1. */
static void print_describe(void (*print_options)(const struct cli_option *))
{
    printf("_liveguard_bpf_describe() {\n    case $1 in\n");
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));) {
        printf("    %s)\n        operands='", verb->name);
        print_quoted(verb->takes_command ? "COMMAND" : verb->operands ?: "", "");
        printf("'\n        flags=(\n");
        print_options(verb->options);
        print_options(cli_policy_options(verb));
        printf("        ) ;;\n");
    }
    printf("    esac\n}\n");
}

void generate_bash(void)
{
    printf("_liveguard_bpf_verbs=(");
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));)
        printf(" %s", verb->name);
    printf(" )\n\n");
    print_describe(print_bash_options);
}

void generate_zsh(void)
{
    printf("local -a verbs=(\n");
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));) {
        printf("    '%s:", verb->name);
        print_quoted(verb->summary, "");
        printf("'\n");
    }
    printf(")\n\n");
    print_describe(print_zsh_options);
}
