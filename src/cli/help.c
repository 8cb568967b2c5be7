#include "cli/help.h"

#include <string.h>

enum {
    WIDTH = 80,
    HELP_COLUMN = 28,
};

/* Prints from the current column, which is `indent`, and ends the line. */
static void print_wrapped(const char *text, int indent)
{
    for (int column = indent; *text;) {
        int length = (int)strcspn(text, " \n");

        if (column > indent && column + 1 + length > WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            column = printf("\n%*s", indent, "") - 1;
        text += *text != '\0';
    }
    putchar('\n');
}

static void print_options(const char *title, const struct cli_option *option)
{
    if (!option)
        return;
    printf("\n%s:\n", title);
    for (; option->name; option++) {
        int column =
            printf("  --%s%s%s", option->name, option->value ? " " : "", option->value ?: "");

        if (column + 2 > HELP_COLUMN)
            column = printf("\n") - 1;
        printf("%*s", HELP_COLUMN - column, "");
        print_wrapped(option->help, HELP_COLUMN);
    }
}

void help_overview(FILE *out)
{
    fputs("Usage: liveguard-bpf VERB [OPTION]...\n\n"
          "Keeps a test suite from harming the machine that it runs on.\n\nVerbs:\n",
          out);
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));)
        fprintf(out, "  %-12s%s\n", verb->name, verb->summary);
    fputs("\nExample:\n  liveguard-bpf run -- pytest\n\n"
          "`liveguard-bpf VERB --help` explains a verb; --version prints the version.\n",
          out);
}

void help_verb(const struct cli_verb *verb)
{
    printf("Usage: liveguard-bpf %s%s%s%s\n\n", verb->name,
           verb->options || cli_policy_options(verb) ? " [OPTION]..." : "",
           verb->operands ? " " : "", verb->operands ?: "");
    print_wrapped(verb->description, 0);
    print_options("Options", verb->options);
    print_options("Policy", cli_policy_options(verb));
    puts("\nExample:");
    for (const char *line = verb->example; *line;) {
        int length = (int)strcspn(line, "\n");

        printf("  %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
}
