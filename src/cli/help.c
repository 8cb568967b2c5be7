#include "cli/help.h"

#include <string.h>

enum {
    WIDTH = 80,
    HELP_COLUMN = 28,
};

/* Prints from the current column, which is `indent`, and ends the line. */
static void print_wrapped(FILE *out, const char *text, int indent)
{
    for (int column = indent; *text;) {
        int length = (int)strcspn(text, " \n");

        if (column > indent && column + 1 + length > WIDTH)
            column = fprintf(out, "\n%*s", indent, "") - 1;
        column += fprintf(out, "%s%.*s", column > indent ? " " : "", length, text);
        text += length;
        if (*text == '\n')
            column = fprintf(out, "\n%*s", indent, "") - 1;
        text += *text != '\0';
    }
    fputc('\n', out);
}

static void print_options(FILE *out, const char *title, const struct cli_option *option)
{
    if (!option)
        return;
    fprintf(out, "\n%s:\n", title);
    for (; option->name; option++) {
        int column = fprintf(out, "  --%s%s%s", option->name, option->value ? " " : "",
                             option->value ? option->value : "");

        if (column + 2 > HELP_COLUMN)
            column = fprintf(out, "\n") - 1;
        fprintf(out, "%*s", HELP_COLUMN - column, "");
        print_wrapped(out, option->help, HELP_COLUMN);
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

void help_verb(FILE *out, const struct cli_verb *verb)
{
    fprintf(out, "Usage: liveguard-bpf %s%s%s%s\n\n", verb->name,
            verb->options || verb->policy_options ? " [OPTION]..." : "", verb->operands ? " " : "",
            verb->operands ? verb->operands : "");
    print_wrapped(out, verb->description, 0);
    print_options(out, "Options", verb->options);
    print_options(out, "Policy", verb->policy_options);
    fputs("\nExample:\n", out);
    for (const char *line = verb->example; *line;) {
        int length = (int)strcspn(line, "\n");

        fprintf(out, "  %.*s\n", length, line);
        line += length + (line[length] != '\0');
    }
}
