#include "cli/caller.h"
#include "cli/policy_flags.h"
#include "guard/create.h"
#include "kernel/host.h"
#include "sys/cgroup.h"

static const struct cli_option attach_options[] = {
    {"cgroup", "PATH|self",
     "the cgroup: a path under /sys/fs/cgroup, one as /proc/PID/cgroup prints it, or that of "
     "whoever called sudo",
     false},
    {"name", "NAME", "name the guard and its log; by default a name is made up", false},
    {0},
};

static int attach_spec(const char *argument, struct spec *spec, struct error *error)
{
    AUTO_FREE char *cgroup = NULL;
    AUTO_ENGINE(engine);
    struct new_guard created = {.cgroup = -1};
    int r = host_require(error);

    if (r == 0)
        r = cgroup_resolve(argument, &cgroup, error);
    if (r < 0)
        return r;
    json_set(spec->record, "cgroup", json_object_new_string(cgroup));
    r = guard_create(&engine, spec, &created, error);
    cleanup_close(&created.cgroup);
    if (r < 0)
        return r;

    AUTO_FREE char *path = cgroup_path(cgroup);
    const char *backend = engine_backend(&engine);
    bool best_effort = engine_best_effort(&engine);

    engine_close(&engine);
    notice("attached %s to %s, which holds %zu process%s (%s%s%s)",
           json_get_text(spec->record, "name"), path, created.processes,
           created.processes == 1 ? "" : "es", backend, best_effort ? ", best effort" : "",
           json_get_bool(spec->record, "audit") ? ", audit only" : "");
    return 0;
}

/* What a policy names may be missing, though the policy is well formed. */
static int policy_status(int code)
{
    return code == -ENOENT || code == -EACCES || code == -ESRCH ? EXIT_FAILURE : EXIT_USAGE;
}

static int attach_main(const struct cli_args *args)
{
    CLEANUP(policy_free) struct policy policy = {0};
    AUTO_SPEC struct spec spec = {0};
    struct error error;

    if (!cli_has(args, "cgroup"))
        return cli_usage_error(args->verb, "--cgroup is missing");

    int r = caller_read_policy(args, NULL, &policy, &spec, &error);

    if (r < 0)
        return error_print(&error, policy_status(r));
    policy_announce(&policy);
    if (cli_has(args, "strip-env"))
        notice("--strip-env does nothing here, since attach launches nothing; --session-env does");
    if (attach_spec(cli_value(args, "cgroup"), &spec, &error) < 0)
        return error_print(&error, EXIT_FAILURE);
    return 0;
}

CLI_VERB(attach_verb) = {
    .name = "attach",
    .position = 20,
    .summary = "guard a cgroup that exists",
    .description = "Guards the processes in a cgroup and below it, now and later, and returns. The "
                   "guard stays until `detach`, or until the cgroup and its processes are gone. "
                   "No checkout is protected, and no policy file is read, unless one is named.",
    .example = "sudo liveguard-bpf attach --cgroup /sys/fs/cgroup/ci/job-41 --protect-pid 812",
    .options = attach_options,
    .policy_options = policy_options,
    .main = attach_main,
};
