#include "cli/caller.h"

#include "base/alloc.h"
#include "spec/codec.h"

static int read_spec(struct spec *spec, const void *context, struct error *error)
{
    const struct request *request = context;
    CLEANUP(policy_free) struct policy policy = {0};
    int r = request->name ? spec_check_name(request->name, error) : 0;

    if (r == 0)
        r = policy_from_flags(request->policy, request->caller, request->job_user, &policy, error);
    if (r == 0)
        r = spec_from_policy(&policy, request->job_user != NULL, spec, error);
    if (r < 0)
        return r;
    spec->name = request->name ? xstrdup(request->name) : NULL;
    policy_announce(&policy);
    return 0;
}

int caller_read_spec(const struct request *request, struct spec *spec, struct error *error)
{
    return spec_edit_as(request->caller, read_spec, request, spec, error);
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
