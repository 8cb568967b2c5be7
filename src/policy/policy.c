#include "policy/policy.h"

#include <string.h>

#include "base/alloc.h"
#include "base/json.h"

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
    *policy = (struct policy){0};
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
    SUBJECTS_TELL(free_policy, policy);
    array_for_each(rule, policy->rules, policy->rule_count) {
        free(rule->id);
        free(rule->because);
        free(rule->origin);
    }
    values_free(&policy->values);
    json_object_put(policy->rule_numbers);
    free(policy->rules);
    free(policy->file);
    strlist_free(&policy->files);
    strlist_free(&policy->inherited);
    free(policy->home);
    *policy = (struct policy){0};
}

bool policy_rule_is_original(const char *id)
{
    return word_in(id, "signal-outside signal-protected signal-broadcast signal-sibling "
                       "service-control deputy cgroup-control checkout path session-env pids-max");
}

void **policy_part(const struct policy *policy, const struct subject *subject)
{
    size_t index = 0;

    while (subjects[index] != subject)
        index++;
    return (void **)&policy->parts[index];
}
