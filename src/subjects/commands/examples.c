#include "subjects/commands/examples.h"

#include "base/alloc.h"
#include "subjects/commands/judge.h"

struct trial {
    const struct policy *policy;
    const struct policy_example *example;
};

/*
 * The example's own rule has to deny it, whichever others do. No rule may deny one that is to be
 * allowed, except a rule in a file that extends the example's.
 */
static bool is_beside_the_point(size_t rule, const void *context)
{
    const struct trial *trial = context;
    const struct policy_rule *rules = trial->policy->rules;

    if (trial->example->denied)
        return rule != trial->example->rule;
    return rules[rule].layer > rules[trial->example->rule].layer;
}

size_t examples_run(const struct policy *policy, const struct policy_tables *tables,
                    struct strlist *failures)
{
    size_t count = 0;

    array_for_each(example, book_of(policy)->examples, book_of(policy)->example_count) {
        if (policy->rules[example->rule].state != RULE_ON)
            continue;

        const struct trial trial = {policy, example};
        const struct command command = {.argv = example->argv.items};
        int rule = command_judge(&tables->commands, &command, is_beside_the_point, &trial);
        bool denied = rule >= 0 && !is_beside_the_point(rule, &trial);

        if (denied != example->denied)
            strlist_push(failures,
                         xasprintf("%s: the rule %s %s the example `%s`", example->origin,
                                   policy->rules[denied ? (size_t)rule : example->rule].id,
                                   denied ? "denies" : "does not deny", example->line));
        count++;
    }
    return count;
}
