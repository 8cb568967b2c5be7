#include <string.h>
#include <sys/prctl.h>

#include "base/json.h"
#include "base/text.h"
#include "cli/cli.h"
#include "cli/help.h"

static int run_verb(const char *name, char **words)
{
    const struct cli_verb *verb = cli_find_verb(name);

    if (!verb)
        return error_printf(EXIT_USAGE,
                            "unknown verb \"%s\"\n  `liveguard-bpf --help` lists the verbs.", name);

    CLEANUP(cli_args_free) struct cli_args args = {0};
    struct error error;
    int r = cli_parse(verb, words, &args, &error);

    if (r < 0)
        return cli_usage_error(verb, "%s", error.text);
    if (r == 0)
        return verb->main(&args);
    help_verb(verb);
    return 0;
}

static int dispatch(char **words)
{
    if (!words[0]) {
        help_overview(stderr);
        return EXIT_USAGE;
    }
    if (!word_in(words[0], "--help -h help"))
        return run_verb(same_string(words[0], "--version") ? "version" : words[0], words + 1);
    if (words[1])
        return run_verb(words[1], (char *[]){"--help", NULL});
    help_overview(stdout);
    return 0;
}

int main(int argc, char **argv)
{
    /* By this the kernel knows who may change pins and logs. */
    prctl(PR_SET_NAME, "liveguard-bpf");
    /* The default hash takes a seed from getrandom(), which stalls on a freshly booted machine. */
    json_global_set_string_hash(JSON_C_STR_HASH_PERLLIKE);

    int status = dispatch(argv + (argc > 0));

    if ((fflush(stdout) != 0 || ferror(stdout)) && status == 0)
        return error_printf(EXIT_FAILURE, "cannot write the output: %m");
    return status;
}
