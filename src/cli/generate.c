#include "cli/generate.h"

#include "base/text.h"
#include "cli/cli.h"

static int generate_main(const struct cli_args *args)
{
    const char *format = args->operand_count ? args->operands[0] : "";

    if (same_string(format, "man"))
        generate_man();
    else if (same_string(format, "bash"))
        generate_bash();
    else if (same_string(format, "zsh"))
        generate_zsh();
    else if (same_string(format, "json"))
        generate_schema();
    else
        return cli_usage_error(args->verb, "name a format: man, bash, zsh or json");
    return 0;
}

CLI_VERB(generate_verb) = {
    .name = "generate",
    .operands = "man|bash|zsh|json",
    .summary = "print the verbs and options for the build",
    .description = "Prints the verbs and their options in the form that the build puts into the "
                   "man page or into a shell's completions, or the policy's keys for its schema.",
    .example = "liveguard-bpf generate man",
    .max_operands = 1,
    .main = generate_main,
};
