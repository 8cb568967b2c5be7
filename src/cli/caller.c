#include "cli/caller.h"

#include <string.h>

#include "base/alloc.h"
#include "spec/codec.h"
#include "spec/survey.h"
#include "sys/sudo_env.h"

struct reading {
    const struct request *request;
    struct strlist variables; /* that sudo has taken from us */
};

/* It runs with the caller's rights, and in a process of its own if those are not ours. */
static int read_spec(struct spec *spec, const void *context, struct error *error)
{
    const struct reading *reading = context;
    const struct request *request = reading->request;
    CLEANUP(policy_free) struct policy policy = {0};
    int r = request->name ? spec_check_name(request->name, error) : 0;

    strlist_for_each(variable, &reading->variables) {
        AUTO_FREE char *name = xstrndup(variable, strcspn(variable, "="));

        if (variable[strlen(name)])
            setenv(name, variable + strlen(name) + 1, false);
    }
    if (r == 0)
        r = policy_from_flags(request->policy, request->caller, request->job_user, &policy, error);
    if (r == 0)
        r = spec_from_policy(&policy, request->job_user != NULL, spec, error);
    if (r < 0)
        return r;
    /* A spec that has a temporary directory and no owner for it would not decode. */
    if (request->job_user) {
        spec->uid = request->job_user->uid;
        spec->gid = request->job_user->gid;
    }
    spec->name = request->name ? xstrdup(request->name) : NULL;
    policy_announce(&policy);
    return 0;
}

int caller_read_spec(const struct request *request, struct spec *spec, struct error *error)
{
    struct reading reading = {.request = request};

    /* The job of an `attach` has the caller's CARGO_HOME and its like. That of a `run` has ours. */
    if (!request->job_user && request->caller->is_other)
        sudo_env_read(&reading.variables);

    int r = spec_edit_as(request->caller, read_spec, &reading, spec, error);

    strlist_free(&reading.variables);
    return r;
}

int caller_open_report(const char *path, struct report *report, struct error *error)
{
    AUTO_USER struct user caller = {0};

    if (!path)
        return 0;

    int r = user_caller(&caller, error);

    if (r == 0)
        r = user_borrow(&caller, error);
    if (r == 0)
        r = report_open(report, path, error);
    user_return(&caller);
    return r;
}
