#include "subjects/commands/settings.h"

#include <limits.h>
#include <string.h>

#include "policy/glob.h"
#include "subjects/commands/reader.h"

static int check_env_glob(const char *glob, struct error *error)
{
    if (!*glob || strchr(glob, '='))
        return error_set(error, EINVAL, "expected a glob for the names of variables, without =");
    return glob_check(glob, error);
}

/* A word without = may be a value that lost its name, so no message repeats it. */
static int check_binding(const char *binding, struct error *error)
{
    size_t length = strcspn(binding, "=");

    if (length == 0 || !binding[length])
        return error_set(error, EINVAL, "expected NAME=VALUE");
    if (length > NAME_MAX)
        return error_set(error, EINVAL, "the name is longer than the limit of %d bytes", NAME_MAX);
    return 0;
}

const struct setting commands_setting = {
    .name = "commands",
    .form = SETTING_NODE,
    .help = "Commands to refuse.",
    .schema = ONE_OR_MORE("rule"),
    .read = commands_read_rules,
};

const struct setting interpreters_setting = {
    .name = "interpreters",
    .form = SETTING_NODE,
    .help = "Programs whose arguments name another program.",
    .schema = ONE_OR_MORE("interpreter"),
    .read = commands_read_interpreters,
};

const struct setting strip_env_setting = {
    .name = "env.strip",
    .help = "Globs for variables to remove at launch.",
    .flag = {"strip-env", "GLOB", "remove matching variables at launch"},
    .check = check_env_glob,
    .keeps_repeats = true,
};

const struct setting session_env_setting = {
    .name = "env.session",
    .help = "Globs for variables that an exec may carry only with their bound value.",
    .flag = {"session-env", "GLOB",
             "strip these, and refuse an exec with a value that is not bound"},
    .check = check_env_glob,
    .turns_on = RULE_BIT(SESSION_ENV),
    .keeps_repeats = true,
};

const struct setting bindings_setting = {
    .name = "env.bind",
    .form = SETTING_PAIRS,
    .help = "Session variables to set: a map, or a list of NAME=VALUE.",
    .schema = "{'anyOf': [{'type': 'object', 'additionalProperties': {'type': ['string', 'number', "
              "'boolean', 'null']}}, {'type': 'string', 'pattern': '^[^=]+='}, {'type': 'array', "
              "'items': {'type': 'string', 'pattern': '^[^=]+='}}]}",
    .flag = {"bind", "NAME=VALUE", "set a session variable, and refuse an exec with another value"},
    .check = check_binding,
    .turns_on = RULE_BIT(SESSION_ENV),
    .is_secret = true,
};
