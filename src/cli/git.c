#include "subjects/git/git.h"
#include "cli/cli.h"

static int git_main(const struct cli_args *args)
{
    return front_run(args->operands);
}

CLI_VERB(git_verb) = {
    .name = "git",
    .position = 97,
    .operands = "-- ARGUMENT...",
    .summary = "run git, and let the guard know whether it would destroy anything",
    .description =
        "Under --profile agent, the guard refuses each git command that may destroy work, such as "
        "`reset --hard`. This first asks git what would be lost, and if that is nothing, the "
        "command passes. Elsewhere it just runs git.\n"
        "A link named git to this program does the same. `run` puts one first on the job's PATH.",
    .example = "liveguard-bpf git checkout main",
    .takes_command = true,
    .main = git_main,
};
