#include "spec/spec.h"

#include <string.h>

void spec_add_mark(struct spec *spec, __u32 kind, __u64 hash, __u64 value)
{
    *ARRAY_PUSH(spec->marks, spec->mark_count) = (struct spec_mark){kind, hash, value};
}

void spec_add_table(struct spec *spec, int number, struct policy_table table)
{
    *ARRAY_PUSH(spec->tables, spec->table_count) = (struct spec_table){number, table};
}

struct policy_table spec_table(const struct spec *spec, int number)
{
    array_for_each(each, spec->tables, spec->table_count)
        if (each->number == number)
            return each->table;
    return (struct policy_table){0};
}

void spec_protect_pid(struct spec *spec, pid_t pid)
{
    *ARRAY_PUSH(spec->pids, spec->pid_count) = pid;
}

int spec_check_name(const char *name, struct error *error)
{
    if (strspn(name, ALNUM) && !name[strspn(name, ALNUM "_-")] && strlen(name) <= LG_NAME_MAX)
        return 0;
    return error_set(error, EINVAL,
                     "\"%.100s\" is not a guard's name: use up to %d letters, digits, - and _, "
                     "starting with a letter or a digit",
                     name, LG_NAME_MAX);
}

bool spec_rule_on(const struct spec *spec, enum lg_rule rule)
{
    return spec->rules[rule].state == RULE_ON;
}

int spec_turn_on(struct spec *spec, enum lg_rule rule, struct error *error)
{
    if (spec->rules[rule].state == RULE_OFF)
        return error_set(error, EPERM, "the rule %s is switched off in guard %s",
                         spec->rules[rule].id, spec->name);
    spec->rules[rule].state = RULE_ON;
    return 0;
}

int spec_lacks(const struct spec *spec, const char *item, struct error *error)
{
    return error_set(error, ENOENT, "guard %s does not protect %s", spec->name, item);
}

__u32 spec_rules_on(const struct spec *spec)
{
    __u32 rules = 0;

    for (int rule = 0; rule < LG_BUILTIN_RULES; rule++)
        rules |= (__u32)spec_rule_on(spec, rule) << rule;
    return rules;
}

int spec_amend_exceptions(struct spec *spec, const struct setting *setting, __u32 rules, bool adds,
                          const char *entry, struct error *error)
{
    if (!(spec_rules_on(spec) & rules))
        return error_set(error, EINVAL, "guard %s has no rule that %s is an exception to",
                         spec->name, setting->name);
    if (adds)
        strlist_add_once(values_of(&spec->values, setting), entry);
    else if (!strlist_remove(values_of(&spec->values, setting), entry))
        return error_set(error, ENOENT, "guard %s does not have %s in %s", spec->name, entry,
                         setting->name);
    return 0;
}
