#include "cli/caller.h"
#include "guard/amend.h"
#include "spec/spec.h"

static const struct cli_option protect_options[] = {
    {"pid", "PID", "a process, until it ends", true},
    {"unit", "UNIT", "a systemd unit, across its restarts", true},
    {"checkout", "DIR", "the git checkout that holds DIR", true},
    {"path", "PATH", "a file or a tree, which need not exist", true},
    {0},
};

static int amend(const struct cli_args *args, bool protects)
{
    AUTO_AMENDMENT struct amendment amendment = {.protects = protects};
    AUTO_USER struct user caller = {0};
    struct error error;

    user_caller(&caller);
    amendment.home = caller_home(&caller);
    if (!args->operand_count)
        return cli_usage_error(args->verb, "the guard's name is missing");
    if (spec_check_name(args->operands[0], &error) < 0)
        return cli_usage_error(args->verb, "%s", error.text);
    if (!args->option_count)
        return cli_usage_error(args->verb, "give --pid, --unit, --checkout or --path");
    for (size_t i = 0; i < args->option_count; i++) {
        const struct cli_given *given = &args->options[i];

        if (amendment_add(&amendment, given->option->name, given->value, &error) < 0)
            return cli_usage_error(args->verb, "%s", error.text);
    }
    if (amendment_apply(&amendment, args->operands[0], &error) < 0)
        return error_print(&error, EXIT_FAILURE);
    return 0;
}

static int protect_main(const struct cli_args *args)
{
    return amend(args, true);
}

static int unprotect_main(const struct cli_args *args)
{
    return amend(args, false);
}

CLI_VERB(protect_verb) = {
    .name = "protect",
    .position = 40,
    .operands = "NAME",
    .summary = "add to what a running guard protects",
    .description = "Protects more while the guard runs. If any item is refused, nothing changes.",
    .example = "sudo liveguard-bpf protect ci-41 --unit postgresql.service",
    .options = protect_options,
    .max_operands = 1,
    .main = protect_main,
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
    .max_operands = 1,
    .main = unprotect_main,
};
