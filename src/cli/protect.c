#include <limits.h>

#include "base/alloc.h"
#include "cli/caller.h"
#include "guard/amend.h"
#include "policy/layer.h"
#include "policy/paths.h"
#include "service/client.h"
#include "subjects/files/files.h"
#include "subjects/git/git.h"
#include "subjects/services/services.h"

struct protect_flags {
    struct strlist pid;
    struct strlist unit;
    struct strlist checkout;
    struct strlist path;
    struct strlist allow_write;
    struct strlist allow_connect;
    struct strlist allow_database;
    struct strlist allow_container;
    const char *policy;
    const char *allow_write_of;
};

static const struct cli_option protect_options[] = {
    {"pid", "PID", "a process, until it ends", true, CLI_INTO(protect_flags, pid)},
    {"unit", "UNIT", "a systemd unit or a glob of units, across restarts", true,
     CLI_INTO(protect_flags, unit)},
    {"checkout", "DIR", "the git checkout that holds DIR", true, CLI_INTO(protect_flags, checkout)},
    {"path", "PATH", "a file or a tree, which need not exist", true, CLI_INTO(protect_flags, path)},
    {"allow-write", "PATH", "an entry of write.allow, where the job may write", true,
     CLI_INTO(protect_flags, allow_write)},
    {"allow-connect", "ENDPOINT", "an entry of connect.allow, which the job may talk to", true,
     CLI_INTO(protect_flags, allow_connect)},
    {"allow-database", "GLOB", "an entry of databases.allow, which the job may change", true,
     CLI_INTO(protect_flags, allow_database)},
    {"allow-container", "GLOB|ID", "an entry of containers.allow, which the job may change", true,
     CLI_INTO(protect_flags, allow_container)},
    {"policy", "FILE", "each path that this policy protects, with the caller's ~", false,
     CLI_INTO(protect_flags, policy)},
    {"allow-write-of", "FILE", "each entry of this policy's write.allow, with the caller's ~",
     false, CLI_INTO(protect_flags, allow_write_of)},
    {0},
};

static int read_paths(const struct strlist *typed, const struct user *caller, struct strlist *paths,
                      struct error *error)
{
    strlist_for_each(text, typed) {
        char *path = NULL;
        int r = starts_with(text, ANYWHERE)
                    ? error_set(error, EINVAL, "%s: give a path, and not a pattern", text)
                    : policy_path(text, NULL, user_home(caller), &path, error);

        if (r < 0)
            return r;
        strlist_push(paths, path);
    }
    return 0;
}

/* As `run` reads the flag of that name. */
static int read_exceptions(const struct strlist *typed, const char *key,
                           struct amendment *amendment, struct error *error)
{
    const struct setting *setting = setting_find(key);
    const struct policy_owner owner = {user_home(amendment->caller) ?: "/",
                                       .uid = amendment->caller->uid};
    CLEANUP(policy_free) struct policy policy = {0};
    int r = 0;

    strlist_for_each(text, typed)
        r = r < 0 ? r
                  : layer_apply(&(struct policy_layer){&policy, .owner = &owner}, setting, text,
                                error);
    strlist_add_all(values_of(&amendment->values, setting), values_of(&policy.values, setting));
    return r < 0 ? error_prefix(error, r, "--%s: ", setting->flag.name) : 0;
}

static bool names_nothing(const struct amendment *amendment)
{
    for_each_setting(setting) if (values_of(&amendment->values, setting)->count) return false;
    return !amendment->pid_count;
}

static int read_items(const struct protect_flags *flags, struct amendment *amendment,
                      struct error *error)
{
    uint64_t pid;
    char *unit;

    strlist_for_each(text, &flags->pid) {
        if (parse_number(text, INT_MAX, &pid) < 0 || pid == 0)
            return error_set(error, EINVAL, "\"%s\" is not a PID", text);
        *ARRAY_PUSH(amendment->pids, amendment->pid_count) = (pid_t)pid;
    }
    strlist_for_each(text, &flags->unit) {
        if (units_full_name(text, &unit, error) < 0)
            return -EINVAL;
        strlist_push(VALUES(amendment, units), unit);
    }

    int r = read_paths(&flags->checkout, amendment->caller, VALUES(amendment, checkouts), error);

    if (r == 0)
        r = read_paths(&flags->allow_write, amendment->caller, VALUES(amendment, write_allow),
                       error);
    if (r == 0)
        r = read_exceptions(&flags->allow_connect, "connect.allow", amendment, error);
    if (r == 0)
        r = read_exceptions(&flags->allow_database, "databases.allow", amendment, error);
    if (r == 0)
        r = read_exceptions(&flags->allow_container, "containers.allow", amendment, error);
    return r < 0 ? r : read_paths(&flags->path, amendment->caller, VALUES(amendment, paths), error);
}

static int read_policy(const char *file, bool for_writing, struct amendment *amendment,
                       struct error *error)
{
    struct request request = {&(struct policy_flags){.file = file}, .caller = amendment->caller};
    AUTO_SPEC struct spec spec = {0};
    int r = caller_read_spec(&request, &spec, error);

    if (for_writing)
        strlist_add_all(VALUES(amendment, write_allow), VALUES(&spec, write_allow));
    else
        strlist_add_all(VALUES(amendment, paths), VALUES(&spec, paths));
    return r;
}

static int amend_main(const struct cli_args *args)
{
    const struct protect_flags *flags = args->flags;
    bool protects = same_string(args->verb->name, "protect");
    AUTO_USER struct user caller = {0};
    AUTO_AMENDMENT struct amendment amendment = {args->operands[0], protects, .caller = &caller};
    struct error error;

    if (user_caller(&caller, &error) < 0)
        return error_print(&error, EXIT_FAILURE);
    if (!amendment.guard)
        return cli_usage_error(args->verb, "the guard's name is missing");
    if (spec_check_name(amendment.guard, &error) < 0 || read_items(flags, &amendment, &error) < 0)
        return cli_usage_error(args->verb, "%s", error.text);
    if (names_nothing(&amendment) && !flags->policy && !flags->allow_write_of)
        return cli_usage_error(
            args->verb, "give --pid, --unit, --checkout, --path, an --allow-… flag or --policy");
    if (flags->policy && read_policy(flags->policy, false, &amendment, &error) < 0)
        return error_print(&error, EXIT_USAGE);
    if (flags->allow_write_of && read_policy(flags->allow_write_of, true, &amendment, &error) < 0)
        return error_print(&error, EXIT_USAGE);
    if (amendment_apply(&amendment, geteuid() == 0 ? &root_amender : &client_amender, &error) < 0)
        return error_print(&error, EXIT_FAILURE);
    if (protects)
        units_warn_of_idle(VALUES(&amendment, units));
    return 0;
}

CLI_VERB(protect_verb) = {
    .name = "protect",
    .position = 40,
    .operands = "NAME",
    .summary = "add to what a running guard protects",
    .description =
        "Protects more, or lets more through, while the guard runs. If any item is refused, "
        "nothing changes. After `setup`, your own runs need no sudo.",
    .example = "sudo liveguard-bpf protect ci-41 --unit postgresql.service",
    .options = protect_options,
    .flags_size = sizeof(struct protect_flags),
    .max_operands = 1,
    .main = amend_main,
};

CLI_VERB(unprotect_verb) = {
    .name = "unprotect",
    .position = 50,
    .operands = "NAME",
    .summary = "take away from what a running guard protects",
    .description = "Ends a protection while the guard runs. If the guard does not protect one of "
                   "the items, nothing changes.",
    .example = "sudo liveguard-bpf unprotect ci-41 --pid 812",
    .options = protect_options,
    .flags_size = sizeof(struct protect_flags),
    .max_operands = 1,
    .main = amend_main,
};
