#include <string.h>

#include "cli/cli.h"
#include "cli/generate.h"

/* Left alone, roff may print these as typographic look-alikes, which a shell does not take. */
static void print_escaped(const char *text, size_t length)
{
    static const char *const escapes[256] = {
        ['\\'] = "\\e",  ['-'] = "\\-",   ['\''] = "\\(aq",
        ['`'] = "\\(ga", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };

    array_for_each(at, (const unsigned char *)text, length)
        fputs(escapes[*at] ?: (char[]){*at, '\0'}, stdout);
}

static void print_in_font(const char *before, char font, const char *text)
{
    printf("%s\\f%c", before, font);
    print_escaped(text, strlen(text));
    printf("\\fR");
}

/* Prints each line that is not empty, with `between` between them. */
static void print_lines(const char *text, const char *between)
{
    while (*text) {
        size_t length = strcspn(text, "\n");

        printf("\\&");
        print_escaped(text, length);
        text += length + strspn(text + length, "\n");
        printf("\n%s", *text ? between : "");
    }
}

static void print_options(const struct cli_option *option)
{
    for (; option && option->name; option++) {
        print_in_font(".TP\n\\fB\\-\\-", 'B', option->name);
        if (option->value)
            print_in_font(" ", 'I', option->value);
        putchar('\n');
        print_lines(option->help, ".br\n");
    }
}

static void print_verb(const struct cli_verb *verb)
{
    print_in_font(".SS ", 'B', verb->name);
    print_in_font("\n\\fBliveguard\\-bpf ", 'B', verb->name);
    if (verb->options)
        printf(" [\\fIOPTION\\fR]...");
    if (cli_policy_options(verb))
        printf(" [\\fIPOLICY OPTION\\fR]...");
    if (verb->operands)
        print_in_font(" ", 'I', verb->operands);
    printf("\n.PP\n");
    print_lines(verb->description, ".PP\n");
    print_options(verb->options);
    printf(".PP\nExample:\n.RS 4\n.EX\n");
    print_lines(verb->example, "");
    printf(".EE\n.RE\n");
}

void generate_man(void)
{
    puts(".SH VERBS");
    for (const struct cli_verb *verb = NULL; (verb = cli_next_verb(verb));)
        print_verb(verb);
    puts(".SH POLICY OPTIONS");
    print_options(policy_options());
}
