/* Both shells get the bare tables. Their scripts decide what a value such as FILE completes to. */
#include <string.h>

#include "cli/cli.h"
#include "cli/generate.h"

/* Prints text for the inside of single quotes, with a backslash before each of `special`. */
static void print_quoted(FILE *out, const char *text, const char *special)
{
    for (; *text; text++) {
        if (*text == '\'')
            fputs("'\\''", out);
        else if (strchr(special, *text))
            fprintf(out, "\\%c", *text);
        else
            fputc(*text == '\n' ? ' ' : *text, out);
    }
}

static void print_bash_options(FILE *out, const struct cli_option *option)
{
    for (; option && option->name; option++) {
        fprintf(out, "            [--%s]='", option->name);
        print_quoted(out, option->value ? option->value : "", "");
        fputs("'\n", out);
    }
}

static void print_zsh_options(FILE *out, const struct cli_option *option)
{
    for (; option && option->name; option++) {
        fprintf(out, "            '%s--%s%s[", option->repeats ? "*" : "", option->name,
                option->value ? "=" : "");
        print_quoted(out, option->help, "\\[]:");
        fputc(']', out);
        if (option->value) {
            fputs(": :_liveguard_bpf_value \"", out);
            print_quoted(out, option->value, ":");
            fputc('"', out);
        }
        fputs("'\n", out);
    }
}

/* Prints a function that sets `operands` and `flags` for the verb in $1. */
static void print_describe(FILE *out, void (*print_options)(FILE *, const struct cli_option *))
{
    fputs("_liveguard_bpf_describe() {\n    case $1 in\n", out);
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));) {
        const char *operands = verb->operands ? verb->operands : "";

        fprintf(out, "    %s)\n        operands='", verb->name);
        print_quoted(out, verb->takes_command ? "COMMAND" : operands, "");
        fputs("'\n        flags=(\n", out);
        print_options(out, verb->options);
        print_options(out, verb->policy_options);
        fputs("        ) ;;\n", out);
    }
    fputs("    esac\n}\n", out);
}

void generate_bash(FILE *out)
{
    fputs("_liveguard_bpf_verbs=(", out);
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));)
        fprintf(out, " %s", verb->name);
    fputs(" )\n\n", out);
    print_describe(out, print_bash_options);
}

void generate_zsh(FILE *out)
{
    fputs("local -a verbs=(\n", out);
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));) {
        fprintf(out, "    '%s:", verb->name);
        print_quoted(out, verb->summary, "");
        fputs("'\n", out);
    }
    fputs(")\n\n", out);
    print_describe(out, print_zsh_options);
}
