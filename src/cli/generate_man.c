#include <string.h>

#include "cli/cli.h"
#include "cli/generate.h"

/* Left alone, roff may print these as typographic look-alikes, which a shell does not take. */
static const char *roff_escape(char character)
{
    switch (character) {
    case '\\':
        return "\\e";
    case '-':
        return "\\-";
    case '\'':
        return "\\(aq";
    case '`':
        return "\\(ga";
    case '~':
        return "\\(ti";
    case '^':
        return "\\(ha";
    default:
        return NULL;
    }
}

static void print_escaped(FILE *out, const char *text, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        const char *escape = roff_escape(text[i]);

        if (escape)
            fputs(escape, out);
        else
            fputc(text[i], out);
    }
}

static void print_in_font(FILE *out, const char *before, char font, const char *text)
{
    fprintf(out, "%s\\f%c", before, font);
    print_escaped(out, text, strlen(text));
    fputs("\\fR", out);
}

/* Prints each line that is not empty, with `between` between them. */
static void print_lines(FILE *out, const char *text, const char *between)
{
    while (*text) {
        size_t length = strcspn(text, "\n");

        fputs("\\&", out);
        print_escaped(out, text, length);
        text += length + strspn(text + length, "\n");
        fprintf(out, "\n%s", *text ? between : "");
    }
}

static void print_options(FILE *out, const struct cli_option *option)
{
    for (; option && option->name; option++) {
        print_in_font(out, ".TP\n\\fB\\-\\-", 'B', option->name);
        if (option->value)
            print_in_font(out, " ", 'I', option->value);
        fputc('\n', out);
        print_lines(out, option->help, ".br\n");
    }
}

static void print_verb(FILE *out, const struct cli_verb *verb)
{
    print_in_font(out, ".SS ", 'B', verb->name);
    print_in_font(out, "\n\\fBliveguard\\-bpf ", 'B', verb->name);
    if (verb->options)
        fputs(" [\\fIOPTION\\fR]...", out);
    if (verb->policy_options)
        fputs(" [\\fIPOLICY OPTION\\fR]...", out);
    if (verb->operands)
        print_in_font(out, " ", 'I', verb->operands);
    fputs("\n.PP\n", out);
    print_lines(out, verb->description, ".PP\n");
    print_options(out, verb->options);
    fputs(".PP\nExample:\n.RS 4\n.EX\n", out);
    print_lines(out, verb->example, "");
    fputs(".EE\n.RE\n", out);
}

void generate_man(FILE *out)
{
    const struct cli_option *shared = NULL;

    fputs(".SH VERBS\n", out);
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));) {
        print_verb(out, verb);
        if (verb->policy_options)
            shared = verb->policy_options;
    }
    fputs(".SH POLICY OPTIONS\n", out);
    print_options(out, shared);
}
