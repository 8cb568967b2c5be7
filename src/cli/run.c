#include <fcntl.h>

#include "cli/caller.h"
#include "cli/policy_flags.h"
#include "run/launcher.h"
#include "run/supervisor.h"

#define DEFAULT_PIDS_MAX 8192

static const struct cli_option run_options[] = {
    {"name", "NAME", "name the guard and its log; by default a name is made up", false},
    {"user", "USER", "run the command as this user; by default the caller, or whoever called sudo",
     false},
    {"report", "FILE",
     "write the events to FILE: JUnit for .xml, Markdown for .md, else JSON lines", false},
    {"no-fail", NULL, "keep denials out of the exit status", false},
    {"fail-on-orphans", NULL, "exit 122 if the command leaves processes behind", false},
    {"keep-orphans", NULL, "list such processes and leave them running, still guarded", false},
    {0},
};

/* Nothing of ours may land on a standard descriptor that the caller closed. */
static void hold_closed_descriptors(void)
{
    int fd;

    do
        fd = open("/dev/null", O_RDWR | O_CLOEXEC);
    while (fd >= 0 && fd <= STDERR_FILENO);
    cleanup_close(&fd);
}

static int exit_status(const struct cli_args *args, const struct policy *policy,
                       const struct job_outcome *outcome)
{
    bool fails_on_denial = !cli_has(args, "no-fail");

    if (outcome->status != 0 || policy->audit)
        return outcome->status;
    /* Without the counters we cannot say that there was no denial. */
    if (fails_on_denial && (outcome->summary.denied || !outcome->counters_known))
        return EXIT_DENIED;
    return cli_has(args, "fail-on-orphans") && outcome->summary.orphans ? EXIT_DENIED : 0;
}

static int run_job(const struct cli_args *args, const struct job *job)
{
    struct job_outcome outcome = {0};
    struct error error;

    if (job->policy->pids_max < 0)
        json_set_number(job->spec->record, "pids_max", DEFAULT_PIDS_MAX);
    json_set_bool(job->spec->record, "keep_orphans", cli_has(args, "keep-orphans"));
    policy_announce(job->policy);
    if (supervisor_run(job, &outcome, &error) < 0)
        return error_print(&error, EXIT_NOT_STARTED);
    if (!summary_is_clean(&outcome.summary))
        summary_print(&outcome.summary);
    if (report_finish(job->report, &outcome.summary, &error) < 0)
        error_print(&error, 0);

    int status = exit_status(args, job->policy, &outcome);

    summary_free(&outcome.summary);
    return status;
}

static int run_main(const struct cli_args *args)
{
    AUTO_USER struct user user = {0};
    CLEANUP(policy_free) struct policy policy = {0};
    AUTO_SPEC struct spec spec = {0};
    AUTO_REPORT struct report report = {0};
    struct error error;

    if (!args->operand_count)
        return cli_usage_error(args->verb, "no command is given");
    if (cli_has(args, "fail-on-orphans") && cli_has(args, "keep-orphans"))
        return cli_usage_error(args->verb,
                               "--fail-on-orphans and --keep-orphans exclude each other");
    hold_closed_descriptors();
    if (!cli_has(args, "user"))
        user_caller(&user);
    else if (user_find(cli_value(args, "user"), &user, &error) < 0)
        return error_print(&error, EXIT_NOT_STARTED);
    if (caller_read_policy(args, &user, &policy, &spec, &error) < 0 ||
        caller_open_report(args, &report, &error) < 0)
        return error_print(&error, EXIT_NOT_STARTED);
    return run_job(args, &(struct job){args->operands, &user, &policy, &spec, &report});
}

CLI_VERB(run_verb) = {
    .name = "run",
    .position = 10,
    .operands = "-- COMMAND...",
    .summary = "run a command under a guard",
    .description =
        "Runs the command in a fresh cgroup, where the kernel refuses what would harm the rest of "
        "the machine. Prints each denial as it happens, and ends the processes that the command "
        "leaves behind. Without root it calls sudo for the privileged part alone.\n"
        "The exit status is the command's own if that is not 0, and otherwise 122 after a denial. "
        "125 means that the command never started.",
    .example = "liveguard-bpf run -- pytest\n"
               "liveguard-bpf run --protect-unit api.service --report denials.xml -- make test",
    .options = run_options,
    .policy_options = policy_options,
    .takes_command = true,
    .usage_status = EXIT_NOT_STARTED,
    .main = run_main,
};

static int helper_verb_main(const struct cli_args *args)
{
    struct error error;

    if (!args->operand_count)
        return cli_usage_error(args->verb, "only `liveguard-bpf run` starts this");
    return launcher_serve(args->operands[0], &error) < 0 ? error_print(&error, EXIT_FAILURE) : 0;
}

CLI_VERB(helper_verb) = {
    .name = HELPER_VERB,
    .operands = "ADDRESS",
    .description = "The privileged part of `run`, which starts it through sudo.",
    .example = "liveguard-bpf run -- pytest",
    .max_operands = 1,
    .main = helper_verb_main,
};
