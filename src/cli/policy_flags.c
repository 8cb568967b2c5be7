#include "cli/policy_flags.h"

#include "base/text.h"
#include "cli/cli.h"
#include "policy/load.h"
#include "policy/paths.h"

#define SETTING(name) CLI_INTO(policy_flags, settings[SETTING_##name])

const struct cli_option policy_options[] = {
    {"policy", "FILE", "read this policy file, instead of the nearest .liveguard.yaml", false,
     CLI_INTO(policy_flags, file)},
    {"profile", "strict|agent|basic|hermes|none",
     "the built-in policy to start from (default: strict)", false, CLI_INTO(policy_flags, profile)},
    {"allow", "RULE", "switch a waivable rule off", true, SETTING(ALLOW)},
    {"audit", NULL, "record what the policy forbids, and let it happen", false,
     CLI_INTO(policy_flags, audit)},
    {"signals", "confined|protected-only",
     "refuse signals to all processes outside the job, or only to protected ones", false,
     SETTING(SIGNALS)},
    {"protect-pid", "PID", "refuse every signal to this process", true, SETTING(PIDS)},
    {"protect-unit", "UNIT", "let nothing signal or stop this systemd unit; it may be a glob", true,
     SETTING(UNITS)},
    {"protect-checkout", "DIR", "refuse git's changes to the checkout that holds DIR", true,
     SETTING(CHECKOUTS)},
    {"no-checkout", NULL, "leave the checkout of the current directory unprotected", false,
     SETTING(NO_CHECKOUT)},
    {"protect-path", "PATH", "make this file or tree read-only to the job", true, SETTING(PATHS)},
    {"allow-write", "PATH", "let the job write here too; **/NAME stands for that name anywhere",
     true, SETTING(WRITE_ALLOW)},
    {"allow-connect", "ENDPOINT",
     "let the job talk to this port, socket, program:NAME or HOST[:PORT]", true,
     SETTING(CONNECT_ALLOW)},
    {"offline", NULL, "let the job talk to no other machine, but for those that are allowed", false,
     SETTING(OFFLINE)},
    {"allow-database", "GLOB", "let the job open and drop these PostgreSQL databases too", true,
     SETTING(DATABASES_ALLOW)},
    {"memory-max", "SIZE", "limit the job's memory, as in 2G; for `run` only", false,
     SETTING(MEMORY_MAX)},
    {"pids-max", "N", "limit the job's processes and threads; 0 for no limit", false,
     SETTING(PIDS_MAX)},
    {"orphan-grace", "SECONDS",
     "how long processes may outlive the command before they are orphans (default: 2)", false,
     SETTING(ORPHAN_GRACE)},
    {"strip-env", "GLOB", "remove matching variables at launch", true, SETTING(STRIP_ENV)},
    {"session-env", "GLOB", "strip these, and refuse an exec with a value that is not bound", true,
     SETTING(SESSION_ENV)},
    {"bind", "NAME=VALUE", "set a session variable, and refuse an exec with another value", true,
     SETTING(BIND)},
    {0},
};

static int apply_flag(const struct policy_flags *flags, const struct policy_layer *layer,
                      enum setting_id id, struct error *error)
{
    const struct cli_option *option = policy_options;

    strlist_for_each(value, &flags->settings[id]) {
        int result = setting_apply(&policy_settings[id], layer, value, error);

        if (result == 0)
            continue;
        while (option->offset != offsetof(struct policy_flags, settings[id]))
            option++;
        return error_prefix(error, result, "--%s: ", option->name);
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
    };
    struct policy_layer layer = {.policy = policy, .owner = &source.owner};
    AUTO_FREE char *found = NULL;
    int result = 0;

    *policy = (struct policy){0};
    add_home(&source.owner, caller);
    add_home(&source.owner, job_user);
    if (!source.file && (job_user || !flags->settings[SETTING_CHECKOUTS].count)) {
        result = policy_discover(&found, error);
        source.file = found;
    }
    if (result == 0)
        result = policy_load(&source, policy, error);
    for (int id = 0; result == 0 && id < SETTINGS; id++)
        result = apply_flag(flags, &layer, id, error);
    if (result == 0)
        result = policy_borrow_exceptions(&source.owner, policy, error);
    strlist_free(&source.owner.other_homes);
    if (result < 0)
        return result;
    policy->audit = flags->audit;
    policy->names_writable = flags->settings[SETTING_WRITE_ALLOW].count;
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
