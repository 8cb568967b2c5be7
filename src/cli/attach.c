#include "cli/caller.h"
#include "containers/relay.h"
#include "guard/create.h"
#include "guard/scribe.h"
#include "kernel/host.h"
#include "spec/anchors.h"
#include "spec/units.h"
#include "sys/cgroup.h"
#include "sys/errand.h"

struct attach_flags {
    const char *cgroup;
    const char *name;
    const char *engine;
};

static const struct cli_option attach_options[] = {
    {"cgroup", "PATH|self",
     "the cgroup: a path under /sys/fs/cgroup, one as /proc/PID/cgroup prints it, or that of "
     "whoever called sudo",
     false, CLI_INTO(attach_flags, cgroup)},
    {"name", "NAME", "name the guard and its log; by default a name is made up", false,
     CLI_INTO(attach_flags, name)},
    {"engine", "URL|auto",
     "start a relay to this container engine, and print the variables that the job needs for it",
     false, CLI_INTO(attach_flags, engine)},
    {0},
};

static int create(void *spec, struct text *reply, struct error *error)
{
    struct new_guard created;
    int r = guard_create(spec, &created, error);

    text_add_bytes(reply, &created, sizeof(created));
    return r;
}

static void tell_of_containers(const struct spec *spec)
{
    AUTO_STRLIST struct strlist variables = {0};

    relay_variables(spec, &variables);
    strlist_for_each(variable, &variables)
        puts(variable);
    if (spec->engine && !spec->relay)
        notice("containers cannot be judged without a relay (--engine), so %s %s", spec->engine,
               spec->audit ? "is only watched for connections" : "is closed to the job");
}

static int attach_spec(const struct attach_flags *flags, const struct user *caller,
                       struct spec *spec, struct error *error)
{
    AUTO_CLOSE int relay = -1;
    struct new_guard created = {0};
    int r = host_require(error);

    if (r == 0)
        r = cgroup_resolve(flags->cgroup, &spec->cgroup, error);
    if (r == 0)
        r = anchors_resolve_as(caller, spec, error);

    AUTO_CLOSE int scribe = r == 0 ? scribe_start(caller->uid) : -1;

    if (r == 0 && flags->engine)
        r = relay_start(spec, caller, &relay, error);
    if (r == 0)
        r = errand_fetch((struct errand){create, .context = spec}, &created, sizeof(created),
                         error);
    if (r < 0)
        return r;

    AUTO_FREE char *path = cgroup_path(spec->cgroup);

    scribe_assign(scribe, caller->uid, created.name);
    relay_release(relay, created.id);
    tell_of_containers(spec);
    units_warn_of_idle(&spec->units);
    notice("attached %s to %s, which holds %zu process%s (%s%s%s)", created.name, path,
           created.processes, created.processes == 1 ? "" : "es", backend_name(created.backend),
           created.backend.best_effort ? ", best effort" : "", spec->audit ? ", audit only" : "");
    return 0;
}

/* What a policy names may be missing, though the policy is well formed. */
static int policy_status(int code)
{
    return code == -ENOENT || code == -EACCES || code == -ESRCH ? EXIT_FAILURE : EXIT_USAGE;
}

static int attach_main(const struct cli_args *args)
{
    const struct attach_flags *flags = args->flags;
    AUTO_USER struct user caller = {0};
    AUTO_SPEC struct spec spec = {0};
    struct error error;

    if (!flags->cgroup)
        return cli_usage_error(args->verb, "--cgroup is missing");
    if (flags->engine && !same_string(flags->engine, "auto"))
        setenv("DOCKER_HOST", flags->engine, true);

    int r = user_caller(&caller, &error);

    if (r == 0)
        r = caller_read_spec(&(struct request){&args->policy, flags->name, &caller, NULL}, &spec,
                             &error);
    if (r < 0)
        return error_print(&error, policy_status(r));
    if (args->policy.settings[SETTING_STRIP_ENV].count)
        notice("--strip-env does nothing here, since attach launches nothing; --session-env does");
    if (args->policy.settings[SETTING_MEMORY_MAX].count)
        notice("--memory-max does nothing here; set the cgroup's own memory.max");
    return attach_spec(flags, &caller, &spec, &error) < 0 ? error_print(&error, EXIT_FAILURE) : 0;
}

CLI_VERB(attach_verb) = {
    .name = "attach",
    .position = 20,
    .summary = "guard a cgroup that exists",
    .description = "Guards the processes in a cgroup and below it, now and later, and returns. The "
                   "guard stays until `detach`, or until the cgroup and its processes are gone. "
                   "Like `run`, it takes the checkout and the policy file from the current "
                   "directory, unless --protect-checkout names a checkout.",
    .example = "sudo liveguard-bpf attach --cgroup /sys/fs/cgroup/ci/job-41 --protect-pid 812",
    .options = attach_options,
    .flags_size = sizeof(struct attach_flags),
    .policy_options = policy_options,
    .main = attach_main,
};
