#include "cli/cli.h"

#include <stdarg.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

extern const struct cli_verb *const verbs_begin[] __asm__("__start_cli_verbs");
extern const struct cli_verb *const verbs_end[] __asm__("__stop_cli_verbs");

const struct cli_verb *cli_find_verb(const char *name)
{
    for (const struct cli_verb *const *at = verbs_begin; at < verbs_end; at++)
        if (same_string((*at)->name, name))
            return *at;
    return NULL;
}

const struct cli_verb *cli_next_verb(const struct cli_verb *verb)
{
    const struct cli_verb *next = NULL;
    int after = verb ? verb->position : 0;

    for (const struct cli_verb *const *at = verbs_begin; at < verbs_end; at++)
        if ((*at)->position > after && (!next || (*at)->position < next->position))
            next = *at;
    return next;
}

/* No abbreviations: a later option would change what they mean. */
static const struct cli_option *find_in(const struct cli_option *table, const char *word)
{
    size_t length = strcspn(word, "=");

    for (; table && table->name; table++)
        if (starts_with(word, "--") && strlen(table->name) == length - 2 &&
            starts_with(word + 2, table->name))
            return table;
    return NULL;
}

/* Returns how many words the option took. */
static int parse_option(char **words, struct cli_args *args, struct error *error)
{
    const struct cli_option *option = find_in(args->verb->options, words[0]);
    const char *equals = strchr(words[0], '=');
    const char *value = equals ? equals + 1 : words[1];

    if (!option)
        option = find_in(args->verb->policy_options, words[0]);
    if (!option)
        return error_set(error, EINVAL, "unknown option %.*s", (int)strcspn(words[0], "="),
                         words[0]);
    if (!option->value && equals)
        return error_set(error, EINVAL, "--%s takes no value", option->name);
    if (option->value && (!value || !*value || (!equals && starts_with(value, "--"))))
        return error_set(error, EINVAL, "--%s needs a value: %s", option->name, option->value);
    if (option->value && !option->repeats && cli_has(args, option->name))
        return error_set(error, EINVAL, "--%s is given twice", option->name);
    *ARRAY_PUSH(args->options, args->option_count) =
        (struct cli_given){option, option->value ? value : NULL};
    return option->value && !equals ? 2 : 1;
}

int cli_parse(const struct cli_verb *verb, char **words, struct cli_args *args, struct error *error)
{
    bool options_ended = false;
    size_t count = 0;

    while (words[count])
        count++;
    *args = (struct cli_args){.verb = verb, .operands = xcalloc(count + 1, sizeof(char *))};
    for (int taken; *words; words += taken) {
        taken = 1;
        if (options_ended || (*words)[0] != '-' || !(*words)[1]) {
            args->operands[args->operand_count++] = *words;
            options_ended |= verb->takes_command;
        } else if (same_string(*words, "--")) {
            options_ended = true;
        } else if (same_string(*words, "--help") || same_string(*words, "-h")) {
            return 1;
        } else {
            taken = parse_option(words, args, error);
            if (taken < 0)
                return taken;
        }
    }
    if (!verb->takes_command && args->operand_count > verb->max_operands)
        return error_set(error, EINVAL, "unexpected argument \"%s\"",
                         args->operands[verb->max_operands]);
    return 0;
}

void cli_args_free(struct cli_args *args)
{
    free(args->options);
    free(args->operands);
}

static const struct cli_given *find_given(const struct cli_args *args, const char *name)
{
    for (size_t i = args->option_count; i > 0; i--)
        if (same_string(args->options[i - 1].option->name, name))
            return &args->options[i - 1];
    return NULL;
}

bool cli_has(const struct cli_args *args, const char *name)
{
    return find_given(args, name);
}

const char *cli_value(const struct cli_args *args, const char *name)
{
    const struct cli_given *given = find_given(args, name);

    return given ? given->value : NULL;
}

int cli_usage_error(const struct cli_verb *verb, const char *format, ...)
{
    struct error error;
    va_list arguments;

    va_start(arguments, format);
    vsnprintf(error.text, sizeof(error.text), format, arguments);
    va_end(arguments);
    error_set(&error, EINVAL, "%s: %s\n  `liveguard-bpf %s --help` shows the usage.", verb->name,
              error.text, verb->name);
    return error_print(&error, verb->usage_status ? verb->usage_status : EXIT_USAGE);
}
