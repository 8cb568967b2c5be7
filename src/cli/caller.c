#include "cli/caller.h"

#include "cli/policy_flags.h"

const char *caller_home(const struct user *caller)
{
    const char *variable = caller->is_other ? NULL : getenv("HOME");

    if (variable && *variable == '/')
        return variable;
    return caller->home ? caller->home : "/";
}

/* Protects the paths that the policy would name if "~" were this directory. */
static void add_paths_for_home(const struct cli_args *args, struct policy_context context,
                               const char *home, struct policy *policy)
{
    CLEANUP(policy_free) struct policy other = {0};

    if (!home || *home != '/' || same_string(home, context.home))
        return;
    context.home = home;
    if (policy_from_args(args, &context, &other, &(struct error){0}) < 0)
        return;
    strlist_for_each(path, &other.paths)
        if (!strlist_has(&policy->paths, path))
            strlist_add(&policy->paths, path);
}

static int read_policy(const struct cli_args *args, const struct user *caller,
                       const struct user *job_user, struct policy *policy, struct error *error)
{
    struct policy_context context = {.home = caller_home(caller), .discover = job_user != NULL};
    int r = policy_from_args(args, &context, policy, error);

    if (r < 0)
        return r;
    /* A changed HOME, or --user, must not leave the real files open. */
    add_paths_for_home(args, context, caller->home, policy);
    if (job_user && job_user->uid != caller->uid)
        add_paths_for_home(args, context, job_user->home, policy);
    return 0;
}

int caller_read_policy(const struct cli_args *args, const struct user *job_user,
                       struct policy *policy, struct spec *spec, struct error *error)
{
    AUTO_USER struct user caller = {0};
    const char *name = cli_value(args, "name");
    int r = name ? spec_check_name(name, error) : 0;

    if (r < 0)
        return r;
    user_caller(&caller);
    r = user_borrow(&caller, error);
    if (r == 0)
        r = read_policy(args, &caller, job_user, policy, error);
    user_return(&caller);
    if (r == 0)
        r = spec_from_policy(policy, job_user != NULL, spec, error);
    if (r == 0 && name)
        json_set_text(spec->record, "name", name);
    return r;
}

int caller_open_report(const struct cli_args *args, struct report *report, struct error *error)
{
    AUTO_USER struct user caller = {0};

    if (!cli_has(args, "report"))
        return 0;
    user_caller(&caller);

    int r = user_borrow(&caller, error);

    if (r == 0)
        r = report_open(report, cli_value(args, "report"), error);
    user_return(&caller);
    return r;
}
