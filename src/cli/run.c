#include <fcntl.h>
#include <signal.h>
#include <string.h>

#include "cli/caller.h"
#include "run/launcher.h"
#include "run/supervisor.h"
#include "spec/anchors.h"
#include "subjects/agents/agents.h"
#include "sys/command.h"

struct run_flags {
    const char *name;
    const char *user;
    const char *report;
    bool no_fail;
    bool fail_on_orphans;
    bool keep_orphans;
    bool keep_temp;
};

static const struct cli_option run_options[] = {
    {"name", "NAME", "name the guard and its log; by default a name is made up", false,
     CLI_INTO(run_flags, name)},
    {"user", "USER", "run the command as this user; by default the caller, or whoever called sudo",
     false, CLI_INTO(run_flags, user)},
    {"report", "FILE",
     "write the events to FILE: JUnit for .xml, Markdown for .md, else JSON lines", false,
     CLI_INTO(run_flags, report)},
    {"no-fail", NULL, "keep denials out of the exit status", false, CLI_INTO(run_flags, no_fail)},
    {"fail-on-orphans", NULL, "exit 122 if the command leaves processes behind", false,
     CLI_INTO(run_flags, fail_on_orphans)},
    {"keep-orphans", NULL, "list such processes and leave them running, still guarded", false,
     CLI_INTO(run_flags, keep_orphans)},
    {"keep-temp", NULL, "keep the job's own TMPDIR, and print its path", false,
     CLI_INTO(run_flags, keep_temp)},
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

static int exit_status(const struct run_flags *flags, const struct spec *spec,
                       const struct job_outcome *outcome)
{
    if (outcome->status == 0 && outcome->unguarded)
        return EXIT_DENIED;
    if (outcome->status != 0 || spec->audit)
        return outcome->status;
    /* A guard that enforces audits only what it had to undo: a process pulled into its cgroup. */
    if (!flags->no_fail && (outcome->summary.counts.denied || outcome->summary.counts.audited))
        return EXIT_DENIED;
    return flags->fail_on_orphans && outcome->summary.orphans ? EXIT_DENIED : 0;
}

/* A shell ends its script after Ctrl-C only if the program that it waited for died of it. */
static void die_of_interrupt(void)
{
    sigset_t only;

    sigemptyset(&only);
    sigaddset(&only, SIGINT);
    signal(SIGINT, SIG_DFL);
    raise(SIGINT);
    sigprocmask(SIG_UNBLOCK, &only, NULL);
}

static int run_job(const struct run_flags *flags, const struct job *job)
{
    struct job_outcome outcome = {0};
    struct error error;

    job->spec->keep_orphans = flags->keep_orphans;
    job->spec->keep_temp = flags->keep_temp;
    SUBJECTS_TELL(warn, job->spec);
    if (supervisor_run(job, &outcome, &error) < 0)
        return error_print(&error, EXIT_NOT_STARTED);
    if (!summary_is_clean(&outcome.summary))
        summary_print(&outcome.summary);
    if (outcome.unguarded)
        notice("the job may have run unguarded, so this run cannot pass");
    if (flags->keep_temp && job->spec->temp)
        notice("kept the temporary directory %s", job->spec->temp);
    if (report_finish(job->report, &outcome.summary, &error) < 0)
        error_print(&error, 0);
    if (outcome.signal == SIGINT)
        die_of_interrupt();

    int status = exit_status(flags, job->spec, &outcome);

    summary_free(&outcome.summary);
    return status;
}

static int run_main(const struct cli_args *args)
{
    const struct run_flags *flags = args->flags;
    AUTO_USER struct user caller = {0};
    AUTO_USER struct user other = {0};
    const struct user *user = flags->user ? &other : &caller;
    AUTO_SPEC struct spec spec = {0};
    AUTO_REPORT struct report report = {0};
    AUTO_STRLIST struct strlist command = {0};
    struct policy_flags policy = args->policy;
    struct error error;

    if (!args->operand_count)
        return cli_usage_error(args->verb, "no command is given");
    if (flags->fail_on_orphans && flags->keep_orphans)
        return cli_usage_error(args->verb,
                               "--fail-on-orphans and --keep-orphans exclude each other");
    policy.program = basename(args->operands[0]);
    hold_closed_descriptors();
    if (user_caller(&caller, &error) < 0 ||
        (flags->user && user_find(flags->user, &other, &error) < 0) ||
        caller_read_spec(&(struct request){&policy, flags->name, &caller, user}, &spec, &error) <
            0 ||
        anchors_resolve_as(&caller, &spec, &error) < 0 ||
        (flags->user && anchors_resolve_as(user, &spec, &error) < 0) ||
        caller_open_report(flags->report, &report, &error) < 0)
        return error_print(&error, EXIT_NOT_STARTED);
    agents_command(&spec, args->operands, &command);
    return run_job(flags, &(struct job){command.items, user, &spec, &report});
}

CLI_VERB(run_verb) = {
    .name = "run",
    .position = 10,
    .operands = "-- COMMAND...",
    .summary = "run a command under a guard",
    .description =
        "Runs the command in a fresh cgroup, where the kernel refuses what would harm the rest of "
        "the machine. Prints each denial as it happens, and ends the processes that the command "
        "leaves behind. Without root it asks the service of `setup`, or else sudo, for the "
        "privileged part alone. A coding agent that it knows by name gets the profile agent, "
        "unless the flags or the policy name one.\n"
        "The exit status is the command's own if that is not 0, and otherwise 122 after a denial, "
        "or if the guard went before the job did. "
        "125 means that the command never started.",
    .example = "liveguard-bpf run -- pytest\n"
               "liveguard-bpf run --protect-unit api.service --report denials.xml -- make test",
    .options = run_options,
    .flags_size = sizeof(struct run_flags),
    .takes_policy = true,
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
