#include "policy/policy.h"

#include <string.h>

#include "base/alloc.h"
#include "base/json.h"
#include "layout.h"
#include "policy/glob.h"
#include "policy/settings.h"

#define ORPHAN_GRACE_MS 2000

#define RULE(number, id, waivable, state, because)                                                 \
    [LG_RULE_##number] = {id, waivable, state, because},
const struct builtin_rule builtin_rules[LG_BUILTIN_RULES] = {LG_RULES(RULE)};

int policy_find_rule(const struct policy *policy, const char *id)
{
    json_object *number = json_get(policy->rule_numbers, id);

    return number ? json_object_get_int(number) : -ENOENT;
}

int policy_add_rule(struct policy *policy, const char *id)
{
    json_set_number(policy->rule_numbers, id, (int64_t)policy->rule_count);
    *ARRAY_PUSH(policy->rules, policy->rule_count) =
        (struct policy_rule){.id = xstrdup(id), .waivable = true, .state = RULE_ON};
    return (int)policy->rule_count - 1;
}

void policy_init(struct policy *policy)
{
    *policy = (struct policy){.pids_max = -1, .orphan_grace_ms = ORPHAN_GRACE_MS};
    policy->rule_numbers = must_exist(json_object_new_object());
    for (size_t i = 0; i < LG_BUILTIN_RULES; i++) {
        policy_add_rule(policy, builtin_rules[i].id);
        policy->rules[i].because = xstrdup(builtin_rules[i].because);
        policy->rules[i].waivable = builtin_rules[i].waivable;
        policy->rules[i].state = builtin_rules[i].state;
    }
}

void policy_free(struct policy *policy)
{
    array_for_each(rule, policy->rules, policy->rule_count) {
        free(rule->id);
        free(rule->because);
        free(rule->origin);
    }
    array_for_each(pattern, policy->patterns, policy->pattern_count) {
        free(pattern->origin);
        array_for_each(list, pattern->lists, PATTERN_LISTS)
            strlist_free(list);
    }
    array_for_each(example, policy->examples, policy->example_count) {
        free(example->origin);
        free(example->line);
        strlist_free(&example->argv);
    }
    array_for_each(setting, policy_settings, SETTINGS)
        if (setting->list)
            strlist_free(setting_list(setting, policy));
    json_object_put(policy->rule_numbers);
    free(policy->rules);
    free(policy->patterns);
    free(policy->examples);
    free(policy->pids);
    free(policy->file);
    strlist_free(&policy->files);
    strlist_free(&policy->inherited);
    free(policy->home);
    *policy = (struct policy){0};
}

int policy_unit_name(const char *name, char **unit, struct error *error)
{
    const char *suffix = strrchr(name, '.') ?: "";
    bool has_processes = word_in(suffix, ".service .scope .slice .socket .mount .swap .*");
    AUTO_FREE char *full = xasprintf("%s%s", name, has_processes ? "" : ".service");

    if (!*name || name[strspn(name, ALNUM ":-_.\\@*?[]!")] || strchr(".@", *name) ||
        strlen(full) > LG_UNIT_NAME_MAX)
        return error_set(error, EINVAL, "\"%.300s\" is not the name of a unit", name);
    if (word_in(suffix, ".target .timer .path .automount .device"))
        return error_set(error, EINVAL, "the unit %s has no processes; name its service", name);
    if (strrchr(full, '.')[-1] == '@')
        return error_set(error, EINVAL,
                         "the unit %s is a template; name an instance, or all as %.*s*", name,
                         (int)strcspn(name, "@") + 1, name);
    if (strchr(name, '[') && glob_check(name, error) < 0)
        return -EINVAL;
    *unit = TAKE(full);
    return 0;
}
