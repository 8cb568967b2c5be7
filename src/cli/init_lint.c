#include "cli/cli.h"
#include "initlint/lint.h"

static int init_lint_main(const struct cli_args *args)
{
    const struct lint_options *flags = args->flags;
    AUTO_FINDINGS struct findings findings = {0};
    struct error error;

    if (args->operand_count == 0)
        return cli_usage_error(args->verb,
                               "name a Dockerfile, a Compose file or an ECS task definition");
    if (lint_run(args->operands, flags, &findings, &error) < 0)
        return error_print(&error, EXIT_USAGE);
    if (flags->json)
        findings_print_json(&findings);
    else
        findings_print(&findings);
    return findings_any(&findings) ? EXIT_FAILURE : 0;
}

static const struct cli_option init_lint_options[] = {
    {"service", "NAME", "judge only this Compose service or ECS container", false,
     CLI_INTO(lint_options, service)},
    {"entrypoint", "NAME", "a script that the container must still run at its start", false,
     CLI_INTO(lint_options, entrypoint)},
    {"probe-in", "FILE", "a CI file or script that must run init-probe", true,
     CLI_INTO(lint_options, probe_in)},
    {"json", NULL, "print the findings and notes as JSON", false, CLI_INTO(lint_options, json)},
    {0},
};

CLI_VERB(init_lint_verb) = {
    .name = "init-lint",
    .position = 110,
    .operands = "FILE...",
    .summary = "check that containers have an init and a pids limit",
    .description =
        "Reads Dockerfiles, Compose files and ECS task definitions together, and prints each "
        "finding as FILE:LINE: id: message. A later Compose file overrides an earlier one. It "
        "needs no root and no container engine.\n\n"
        "The ids are init-missing, init-not-installed, entrypoint-dropped, pids-limit, "
        "double-init and probe-not-run.\n\n"
        "Exit status: 0 without findings, 1 with findings, 2 for bad usage or input.",
    .example = "liveguard-bpf init-lint Dockerfile compose.yaml\n"
               "liveguard-bpf init-lint --service app Dockerfile task-definition.json",
    .options = init_lint_options,
    .flags_size = sizeof(struct lint_options),
    .max_operands = SIZE_MAX,
    .main = init_lint_main,
};
