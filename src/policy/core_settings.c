#include "policy/core_settings.h"

#include <string.h>

#include "policy/layer.h"
#include "policy/suggest.h"

#define LABEL_OPERAND_MAX 64
#define OPERANDS_SCHEMA                                                                            \
    "{'type': ['object', 'array', 'string', 'null'], 'additionalProperties': {'type': 'integer', " \
    "'minimum': 1, 'maximum': 64}}"

static int find_rule(const struct policy *policy, const char *id, struct error *error)
{
    struct suggestion suggestion = {.typed = id};
    int number = policy_find_rule(policy, id);

    if (number >= 0)
        return number;
    for (size_t i = 0; i < policy->rule_count; i++)
        suggestion_consider(&suggestion, policy->rules[i].id);
    return error_set(error, ENOENT, "this policy has no rule \"%.100s\"%s", id,
                     suggestion_hint(&suggestion));
}

static int set_allow(const struct policy_layer *layer, const char *id, struct strlist *list,
                     struct error *error)
{
    int number = find_rule(layer->policy, id, error);

    (void)list;
    if (number < 0)
        return number;
    if (!layer->policy->rules[number].waivable)
        return error_set(error, EPERM, "the rule %s is not waivable", id);
    /* Only what the user has switched off is announced. */
    layer->policy->rules[number].state = layer->is_profile ? RULE_UNUSED : RULE_OFF;
    return 0;
}

static int set_enforce(const struct policy_layer *layer, const char *id, struct strlist *list,
                       struct error *error)
{
    int number = find_rule(layer->policy, id, error);

    (void)list;
    if (number >= 0)
        layer->policy->rules[number].state = RULE_ON;
    return number < 0 ? number : 0;
}

/* A word with = may hold a value, so no message repeats it. */
static int check_label_variable(const char *name, struct error *error)
{
    if (!*name || strpbrk(name, "=*?[$ "))
        return error_set(error, EINVAL, "expected the exact name of a variable");
    return 0;
}

static int check_label_operand(const char *pair, struct error *error)
{
    size_t length = strcspn(pair, "=/*?[");
    uint64_t number = 0;

    if (!length || pair[length] != '=' ||
        parse_number(pair + length + 1, LABEL_OPERAND_MAX, &number) < 0 || !number)
        return error_set(error, EINVAL,
                         "expected a script's exact name, and a number from 1 to %d, not "
                         "\"%.200s\"",
                         LABEL_OPERAND_MAX, pair);
    return 0;
}

const struct setting label_variables_setting = {
    .name = "label.variables",
    .help =
        "Exact names of variables in which a test runner names the test. Their values are logged.",
    .check = check_label_variable,
    .keeps_repeats = true, /* the last that is set wins */
};

const struct setting label_operands_setting = {
    .name = "label.operands",
    .form = SETTING_PAIRS,
    .help = "Scripts, each with the number of the operand that names the test.",
    .schema = OPERANDS_SCHEMA,
    .check = check_label_operand,
    .keeps_repeats = true,
};

const struct setting shown_words_setting = {
    .name = "arguments.show",
    .help = "Globs for the words of a command that an event need not mask.",
    .check = check_name_glob,
};

const struct setting shown_operands_setting = {
    .name = "arguments.operands",
    .form = SETTING_PAIRS,
    .help = "Programs, each with how many of its first operands an event shows.",
    .schema = OPERANDS_SCHEMA,
    .check = check_label_operand,
    .keeps_repeats = true,
};

const struct setting secret_signs_setting = {
    .name = "arguments.hide-after",
    .help = "Globs for a word, or for PROGRAM WORD, after which an argument is always masked.",
    .check = check_name_glob,
};

static const struct setting enforce_setting = {
    .name = "enforce",
    .help = "The ids of rules to switch on.",
    .add = set_enforce,
    .is_unlisted = true,
};

static const struct setting allow_setting = {
    .name = "allow",
    .help = "The ids of waivable rules to switch off.",
    .flag = {"allow", "RULE", "switch a waivable rule off"},
    .add = set_allow,
    .is_unlisted = true,
    .opens = "all that this rule protects",
    .doubt = "it switches the whole rule off",
};

/* `allow` comes last, so that it wins over all that its layer turns on. */
const struct setting *const core_settings[] = {
    &label_variables_setting, &label_operands_setting,
    &shown_words_setting,     &shown_operands_setting,
    &secret_signs_setting,    &enforce_setting,
    &allow_setting,           NULL,
};
