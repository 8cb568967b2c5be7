#include "cli/caller.h"
#include "guard/companions.h"
#include "guard/create.h"
#include "guard/scribe.h"
#include "kernel/hooks.h"
#include "kernel/host.h"
#include "spec/anchors.h"
#include "subjects/cgroups/cgroups.h"
#include "subjects/commands/commands.h"
#include "sys/cgroup.h"
#include "sys/command.h"
#include "sys/errand.h"
#include "sys/sudo_env.h"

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
     "the container engine that the job uses (default: auto, the one that the docker CLI would)",
     false, CLI_INTO(attach_flags, engine)},
    {0},
};

static int create(void *spec, struct text *reply, struct error *error)
{
    struct new_guard created;
    int r = guard_create(spec, -1, &created, error);

    text_add_bytes(reply, &created, sizeof(created));
    return r;
}

static int attach_spec(const struct attach_flags *flags, const struct user *caller,
                       struct spec *spec, struct error *error)
{
    CLEANUP(companions_free) struct companions companions = {0};
    AUTO_STRLIST struct strlist variables = {0};
    struct new_guard created = {0};
    int r = host_require(error);

    if (r == 0)
        r = cgroup_resolve(flags->cgroup, &spec->cgroup, error);
    if (r == 0)
        r = anchors_resolve_as(caller, spec, error);

    /* Root needs none to read the log, but a client may be waiting for its denial to be logged. */
    bool needs_scribe = caller->uid != 0 || spec_rules_on(spec) & HOOKS_OF_NETWORK;
    AUTO_CLOSE int scribe = r == 0 && needs_scribe ? scribe_start() : -1;

    if (r == 0)
        r = companions_start(&companions, spec, caller, &variables, error);
    if (r == 0)
        r = errand_fetch((struct errand){create, .context = spec}, &created, sizeof(created),
                         error);
    if (r < 0)
        return r;

    AUTO_FREE char *path = cgroup_path(spec->cgroup);

    scribe_assign(scribe, caller->uid, created.name);
    companions_release(&companions, created.id);
    spec->id = created.id;
    replace_string(&spec->name, xstrdup(created.name));
    r = SUBJECTS_ASK(begin, spec, error);
    if (r < 0)
        return error_set(error, r, "%s\n  The rest of guard %s stands until it is detached.",
                         error->text, created.name);
    strlist_for_each(variable, &variables)
        puts(variable);
    SUBJECTS_TELL(warn, spec);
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

/* The rest of the caller's variables come back only where root is given up. */
static void restore_relay_variables(void)
{
    AUTO_STRLIST struct strlist dropped = {0};
    AUTO_STRLIST struct strlist wanted = {0};

    sudo_env_read(&dropped);
    strlist_for_each(variable, &dropped)
        if (word_matches(variable, "BUILDX_CONFIG=* CONTAINER_HOST=* DOCKER_CONFIG=*", 0))
            strlist_add(&wanted, variable);
    command_bind_environment(&wanted);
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

    if (r == 0 && caller.is_other)
        restore_relay_variables();
    if (r == 0)
        r = caller_read_spec(&(struct request){&args->policy, flags->name, &caller, NULL}, &spec,
                             &error);
    if (r < 0)
        return error_print(&error, policy_status(r));
    if (VALUES(&args->policy, strip_env)->count)
        notice("--strip-env does nothing here, since attach launches nothing; --session-env does");
    if (VALUES(&args->policy, memory_max)->count)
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
                   "directory, unless --protect-checkout names a checkout. Where there is a "
                   "container engine, it starts a relay to that, and prints the variables that "
                   "lead there.",
    .example = "sudo liveguard-bpf attach --cgroup /sys/fs/cgroup/ci/job-41 --protect-pid 812",
    .options = attach_options,
    .flags_size = sizeof(struct attach_flags),
    .takes_policy = true,
    .main = attach_main,
};
