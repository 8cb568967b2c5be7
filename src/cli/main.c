#include <string.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/help.h"

static int unknown_verb(const char *name)
{
    struct error error;

    error_set(&error, EINVAL, "unknown verb \"%s\"\n  `liveguard-bpf --help` lists the verbs.",
              name);
    return error_print(&error, EXIT_USAGE);
}

static int run_verb(const struct cli_verb *verb, char **words)
{
    CLEANUP(cli_args_free) struct cli_args args = {0};
    struct error error;
    int r = cli_parse(verb, words, &args, &error);

    if (r < 0)
        return cli_usage_error(verb, "%s", error.text);
    if (r == 0)
        return verb->main(&args);
    help_verb(stdout, verb);
    return 0;
}

static int dispatch(char **words)
{
    if (!words[0]) {
        help_overview(stderr);
        return EXIT_USAGE;
    }
    if (same_string(words[0], "--version"))
        return run_verb(cli_find_verb("version"), words + 1);

    bool wants_help = same_string(words[0], "--help") || same_string(words[0], "-h") ||
                      same_string(words[0], "help");

    if (wants_help && !words[1]) {
        help_overview(stdout);
        return 0;
    }

    const struct cli_verb *verb = cli_find_verb(words[wants_help]);

    if (!verb)
        return unknown_verb(words[wants_help]);
    return run_verb(verb, wants_help ? (char *[]){"--help", NULL} : words + 1);
}

int main(int argc, char **argv)
{
    /* The default hash takes a seed from getrandom(), which stalls on a freshly booted machine. */
    json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);

    int status = dispatch(argv + (argc > 0));
    struct error error;

    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0) {
        error_errno(&error, "cannot write the output");
        return error_print(&error, EXIT_FAILURE);
    }
    return status;
}
