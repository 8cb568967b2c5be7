#include "base/alloc.h"
#include "cli/cli.h"
#include "initlint/probe.h"
#include "sys/process.h"

struct init_probe_flags {
    const char *timeout;
};

enum {
    DEFAULT_SECONDS = 3,
    MAX_SECONDS = 3600,
    EXIT_PROVED_NOTHING = 2,
};

/* A /proc that was mounted for another PID namespace would name the wrong processes. */
static bool proc_is_ours(void)
{
    AUTO_FREE char *pid = xasprintf("%d", getpid());
    char link[32] = "";

    return readlink("/proc/self", link, sizeof(link) - 1) > 0 && same_string(link, pid);
}

static char *describe_process(pid_t pid)
{
    AUTO_FREE char *name = proc_is_ours() ? process_name(pid) : NULL;

    return name && *name ? printablef("PID %d (%s)", pid, name) : xasprintf("PID %d", pid);
}

static int print_result(const struct probe_result *result, unsigned seconds)
{
    AUTO_FREE char *adopter = describe_process(result->adopter);

    if (result->verdict == PROBE_REAPED) {
        printf("reaped: %s adopted orphan %d and reaped it\n", adopter, result->orphan);
        return 0;
    }
    if (result->verdict == PROBE_NOT_ADOPTED) {
        printf("the probe proved nothing: orphan %d went to a subreaper, %s, and never to PID 1\n"
               "  Start the probe outside that process, for example with `docker exec`.\n",
               result->orphan, adopter);
        return EXIT_PROVED_NOTHING;
    }
    printf("not reaped: %s adopted orphan %d, which was still a zombie after %u s\n", adopter,
           result->orphan, seconds);
    if (getpid() == 1)
        puts("  The probe is itself PID 1: no init runs in front of this container's command.");
    puts("  Put an init such as tini first in ENTRYPOINT, or start the container with --init.");
    return EXIT_FAILURE;
}

static int init_probe_main(const struct cli_args *args)
{
    const struct init_probe_flags *flags = args->flags;
    const char *timeout = flags->timeout;
    uint64_t seconds = DEFAULT_SECONDS;
    struct probe_result result;
    struct error error;

    if (timeout && (parse_number(timeout, MAX_SECONDS, &seconds) < 0 || seconds == 0))
        return cli_usage_error(args->verb, "--timeout takes whole seconds from 1 to %d, not \"%s\"",
                               MAX_SECONDS, timeout);
    if (probe_run(seconds, &result, &error) < 0)
        return error_printf(EXIT_PROVED_NOTHING, "the probe proved nothing: %s", error.text);
    return print_result(&result, seconds);
}

static const struct cli_option init_probe_options[] = {
    {"timeout", "SECONDS", "how long to wait for the adoption, and for the reaping (default: 3)",
     false, CLI_INTO(init_probe_flags, timeout)},
    {0},
};

CLI_VERB(init_probe_verb) = {
    .name = "init-probe",
    .position = 100,
    .summary = "test whether PID 1 reaps orphans",
    .description =
        "Makes a real orphan, waits until PID 1 adopts it, lets it exit, and waits until it is "
        "gone. Run it inside a container. It needs no root.\n\n"
        "Exit status: 0 if PID 1 reaped the orphan, 1 if it stayed a zombie, 2 if the probe "
        "proved nothing because PID 1 never adopted it.",
    .example = "docker exec app liveguard-bpf init-probe",
    .options = init_probe_options,
    .flags_size = sizeof(struct init_probe_flags),
    .main = init_probe_main,
};
