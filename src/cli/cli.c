#include "cli/cli.h"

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

/* Returns false for a second value where there is room for one. */
static bool store(const struct cli_option *option, void *flags, const char *value)
{
    void *member = (char *)flags + option->offset;
    bool is_first = option->store == CLI_LIST
                        ? !((struct strlist *)member)->count
                        : option->store == CLI_FLAG || !*(const char **)member;

    if (option->store == CLI_FLAG)
        *(bool *)member = true;
    else if (option->store == CLI_TEXT)
        *(const char **)member = value;
    else
        strlist_add(member, option->value ? value : "true");
    return is_first || option->repeats || !option->value;
}

/* Returns how many words the option took. */
static int parse_option(char **words, struct cli_args *args, struct error *error)
{
    const struct cli_option *own = find_in(args->verb->options, words[0]);
    const struct cli_option *option = own ? own : find_in(cli_policy_options(args->verb), words[0]);
    const char *equals = strchr(words[0], '=');
    const char *value = equals ? equals + 1 : words[1];

    if (!option)
        return error_set(error, EINVAL, "unknown option %.*s", (int)strcspn(words[0], "="),
                         words[0]);
    if (!option->value && equals)
        return error_set(error, EINVAL, "--%s takes no value", option->name);
    if (option->value && (!value || !*value || (!equals && starts_with(value, "--"))))
        return error_set(error, EINVAL, "--%s needs a value: %s", option->name, option->value);
    if (!store(option, own ? args->flags : &args->policy, value))
        return error_set(error, EINVAL, "--%s is given twice", option->name);
    return option->value && !equals ? 2 : 1;
}

int cli_parse(const struct cli_verb *verb, char **words, struct cli_args *args, struct error *error)
{
    bool options_ended = false;

    /* The operands gather at the front of `words`. */
    *args = (struct cli_args){verb, xcalloc(1, verb->flags_size + 1), .operands = words};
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
    args->operands[args->operand_count] = NULL;
    if (!verb->takes_command && args->operand_count > verb->max_operands)
        return error_set(error, EINVAL, "unexpected argument \"%s\"",
                         args->operands[verb->max_operands]);
    return 0;
}

static void free_lists(const struct cli_option *option, void *flags)
{
    for (; option && option->name; option++)
        if (option->store == CLI_LIST)
            strlist_free((void *)((char *)flags + option->offset));
}

void cli_args_free(struct cli_args *args)
{
    free_lists(args->verb->options, args->flags);
    free_lists(cli_policy_options(args->verb), &args->policy);
    free(args->flags);
}
