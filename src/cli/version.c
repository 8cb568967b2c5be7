#include <stdio.h>

#include "cli/cli.h"

static int version_main(const struct cli_args *args)
{
    (void)args;
    puts("liveguard-bpf " LG_VERSION);
    return 0;
}

CLI_VERB(version_verb) = {
    .name = "version",
    .position = 200,
    .summary = "print the version",
    .description = "Prints the version, as `liveguard-bpf --version` does.",
    .example = "liveguard-bpf version",
    .main = version_main,
};
