#include "cli/policy_flags.h"

#include "base/text.h"
#include "policy/layer.h"
#include "policy/load.h"
#include "policy/paths.h"
#include "subjects/agents/agents.h"
#include "subjects/files/files.h"
#include "subjects/git/git.h"
#include <string.h>

static const struct cli_option own_options[] = {
    {"policy", "FILE", "read this policy file, instead of the nearest .liveguard.yaml", false,
     CLI_INTO(policy_flags, file)},
    {"profile", "strict|agent|basic|hermes|none",
     "the built-in policy to start from (default: strict)", false, CLI_INTO(policy_flags, profile)},
    {"audit", NULL, "record what the policy forbids, and let it happen", false,
     CLI_INTO(policy_flags, audit)},
};

const struct cli_option *policy_options(void)
{
    static struct cli_option options[ARRAY_SIZE(own_options) + SETTINGS_MAX + 1];
    struct cli_option *next = mempcpy(options, own_options, sizeof(own_options));

    for_each_setting(setting) if (setting->flag.name) *next++ = (struct cli_option){
        setting->flag.name,
        setting->flag.value,
        setting->flag.help,
        !setting_is_single(setting),
        CLI_LIST,
        offsetof(struct policy_flags, values) + setting_index * sizeof(struct strlist)};
    return options;
}

static int apply_flag(const struct policy_flags *flags, const struct policy_layer *layer,
                      const struct setting *setting, struct error *error)
{
    strlist_for_each(value, values_of(&flags->values, setting)) {
        int result = layer_apply(layer, setting, value, error);

        if (result < 0)
            return error_prefix(error, result, "--%s: ", setting->flag.name);
    }
    return 0;
}

static void add_home(struct policy_owner *owner, const struct user *user)
{
    if (user && user->home && *user->home == '/' && !same_string(user->home, owner->home))
        strlist_add_once(&owner->other_homes, user->home);
}

int policy_from_flags(const struct policy_flags *flags, const struct user *caller,
                      const struct user *job_user, struct policy *policy, struct error *error)
{
    struct policy_source source = {
        .file = flags->file,
        .profile = flags->profile,
        .owner = {user_home(caller) ? user_home(caller) : "/", .uid = caller->uid},
        .fallback = flags->program ? agents_profile_for(flags->program) : NULL,
        .program = flags->program,
    };
    struct policy_layer layer = {.policy = policy, .owner = &source.owner};
    AUTO_FREE char *found = NULL;
    int result = 0;

    *policy = (struct policy){0};
    add_home(&source.owner, caller);
    add_home(&source.owner, job_user);
    if (!source.file && (job_user || !VALUES(flags, checkouts)->count)) {
        result = policy_discover(&found, error);
        source.file = found;
    }
    if (result == 0)
        result = policy_load(&source, policy, error);
    for_each_setting(setting) result =
        result < 0 ? result : apply_flag(flags, &layer, setting, error);
    if (result == 0)
        result = policy_borrow_exceptions(&source.owner, policy, error);
    strlist_free(&source.owner.other_homes);
    if (result < 0)
        return result;
    policy->audit = flags->audit;
    policy->names_writable = VALUES(flags, write_allow)->count;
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
    SUBJECTS_TELL(announce_policy, policy);
}
