#include "cli/policy_flags.h"

#include "base/text.h"
#include "policy/load.h"
#include "policy/paths.h"
#include "policy/settings.h"

const struct cli_option policy_options[] = {
    {"policy", "FILE", "read this policy file, instead of the nearest .liveguard.yaml", false},
    {"profile", "default|hermes|none", "the built-in policy to start from", false},
    {"allow", "RULE", "switch a waivable rule off", true},
    {"audit", NULL, "record what the policy forbids, and let it happen", false},
    {"signals", "confined|protected-only",
     "refuse signals to all processes outside the job, or only to protected ones", false},
    {"protect-pid", "PID", "refuse every signal to this process", true},
    {"protect-unit", "UNIT", "refuse every signal to the processes of this systemd unit", true},
    {"protect-checkout", "DIR", "refuse git's changes to the checkout that holds DIR", true},
    {"no-checkout", NULL, "leave the checkout of the current directory unprotected", false},
    {"protect-path", "PATH", "make this file or tree read-only to the job", true},
    {"pids-max", "N", "limit the job's processes and threads; 0 for no limit", false},
    {"strip-env", "GLOB", "remove matching variables at launch", true},
    {"session-env", "GLOB", "strip these, and refuse an exec with a value that is not bound", true},
    {"bind", "NAME=VALUE", "set a session variable, and refuse an exec with another value", true},
    {0},
};

static int apply_flag(const struct cli_args *args, const struct policy_layer *layer,
                      const struct setting *setting, struct error *error)
{
    for (size_t i = 0; setting->flag && i < args->option_count; i++) {
        const struct cli_given *given = &args->options[i];
        int result;

        if (!same_string(given->option->name, setting->flag))
            continue;
        result = setting->apply(layer, given->value ? given->value : "true", error);
        if (result < 0)
            return error_prefix(error, result, "--%s: ", setting->flag);
    }
    return 0;
}

int policy_from_args(const struct cli_args *args, const struct policy_context *context,
                     struct policy *policy, struct error *error)
{
    struct policy_layer flags = {.policy = policy, .home = context->home};
    struct policy_source source = {
        .file = cli_value(args, "policy"),
        .profile = cli_value(args, "profile"),
        .home = context->home,
    };
    AUTO_FREE char *found = NULL;
    int result = 0;

    *policy = (struct policy){0};
    if (!source.file && context->discover) {
        result = policy_discover(&found, error);
        source.file = found;
    }
    if (result == 0)
        result = policy_load(&source, policy, error);
    for (const struct setting *setting = policy_settings; result == 0 && setting->key; setting++)
        result = apply_flag(args, &flags, setting, error);
    if (result < 0) {
        policy_free(policy);
        return result;
    }
    policy->audit = cli_has(args, "audit");
    policy_finish(policy);
    return 0;
}

void policy_announce(const struct policy *policy)
{
    if (policy->file)
        notice("policy %s", policy->file);
    for (size_t i = 0; i < policy->rule_count; i++)
        if (policy->rules[i].state == RULE_OFF)
            notice("rule %s is off", policy->rules[i].id);
    if (policy->rules[LG_RULE_CHECKOUT].state == RULE_ON && policy->own_checkout_dropped)
        notice("rule checkout is off for the current directory's checkout");
}
