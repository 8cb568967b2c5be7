#include "cli/cli.h"
#include "subjects/work/work.h"

struct restore_flags {
    const char *run;
    const char *copy;
    bool list;
    bool diff;
};

static const struct cli_option restore_options[] = {
    {"run", "NAME", "go by this run, and not by the last", false, CLI_INTO(restore_flags, run)},
    {"copy", "ID", "put back this version, as --list names it", false,
     CLI_INTO(restore_flags, copy)},
    {"list", NULL, "show the kept versions, and the branches, tags and stashes that were dropped",
     false, CLI_INTO(restore_flags, list)},
    {"diff", NULL, "show how the files differ from what would be put back", false,
     CLI_INTO(restore_flags, diff)},
    {0},
};

static int restore_main(const struct cli_args *args)
{
    const struct restore_flags *flags = args->flags;
    struct wish wish = {args->operands, flags->run, flags->copy};
    struct error error;

    if (flags->list && (flags->diff || flags->copy))
        return cli_usage_error(args->verb, "--list goes with neither --diff nor --copy");

    int r = flags->list   ? review_list(&wish, &error)
            : flags->diff ? review_diff(&wish, &error)
                          : restore_put_back(&wish, &error);

    return r < 0 ? error_print(&error, EXIT_FAILURE) : 0;
}

CLI_VERB(restore_verb) = {
    .name = "restore",
    .position = 72,
    .operands = "[PATH...]",
    .summary = "bring back what a job replaced in the checkout",
    .description =
        "Puts back the uncommitted work and ignored data that the last run in this checkout "
        "changed or deleted, as its owner last left it. With paths, it goes by the last run that "
        "changed them. It keeps a copy of what it overwrites, and needs no root.",
    .example = "liveguard-bpf restore\n"
               "liveguard-bpf restore --diff notes.txt\n"
               "liveguard-bpf restore --list",
    .options = restore_options,
    .flags_size = sizeof(struct restore_flags),
    .max_operands = SIZE_MAX,
    .main = restore_main,
};
