#include "guard/detach.h"
#include "base/alloc.h"
#include "cli/caller.h"
#include "events/describe.h"
#include "events/reader.h"
#include "guard/guard.h"
#include "kernel/idle.h"
#include "run/orphans.h"
#include "sys/cgroup.h"
#include "sys/errand.h"

/* A child that has just been signalled is no orphan. */
#define GRACE_MS 200

struct detach_flags {
    const char *cgroup;
    bool all;
    bool kill;
    const char *report;
    bool fail_on_denial;
};

static const struct cli_option detach_options[] = {
    {"cgroup", "PATH|self", "the guard on this cgroup", false, CLI_INTO(detach_flags, cgroup)},
    {"all", NULL, "every guard", false, CLI_INTO(detach_flags, all)},
    {"kill", NULL, "first end the job's processes, but for protected ones and our own ancestors",
     false, CLI_INTO(detach_flags, kill)},
    {"report", "FILE",
     "write the events to FILE: JUnit for .xml, Markdown for .md, else JSON lines", false,
     CLI_INTO(detach_flags, report)},
    {"fail-on-denial", NULL, "exit 122 if the guard denied anything, or if that cannot be known",
     false, CLI_INTO(detach_flags, fail_on_denial)},
    {0},
};

static int kill_job(void *context, struct text *reply, struct error *error)
{
    const struct chosen_guard *guard = context;
    struct orphans orphans = {guard->name, guard->id, .grace_ms = GRACE_MS};
    int r = orphans_settle(&orphans, error);

    text_add_bytes(reply, &orphans.left, sizeof(orphans.left));
    return r;
}

static void read_log(const struct chosen_guard *guard, struct report *report, struct summary *own,
                     struct summary *total)
{
    AUTO_LOG_READER struct log_reader log = log_reader_at(guard->name, guard->log);

    for (const char *line; (line = log_reader_next(&log));) {
        AUTO_JSON json_object *event = json_tokener_parse(line);

        if (!event)
            continue;
        if (same_string(json_get_text(event, "kind"), "orphan"))
            describe_print(stderr, "liveguard: ", event);
        summary_add_event(own, event);
        summary_add_event(total, event);
        report_add(report, event);
    }
}

/* The companions are asked while the kernel still answers them, and again so that they end. */
static int sum_up_and_detach(const struct chosen_guard *guard, struct summary *own,
                             struct guard_ending *ending, struct error *error)
{
    AUTO_JSON json_object *again = json_object_new_array();
    AUTO_SPEC struct spec spec = {0};
    struct error lapse;
    /* Those of a `run` are its own to ask, and a guard with no record must still be able to end. */
    bool asks = !own->is_partial && detach_read_spec(guard, &spec, &lapse) == 0 && !spec.supervised;

    own->changes = json_object_new_array();

    bool has_lapsed = asks && SUBJECTS_ASK(sum_up, &spec, own->changes, &lapse) < 0;
    int r = detach_guard(guard, ending, error);

    if (has_lapsed && !ending->was_damaged)
        *ending = (struct guard_ending){ending->counters, true, lapse};
    if (asks)
        SUBJECTS_ASK(sum_up, &spec, again, &lapse);
    return r;
}

static int detach_one(const struct detach_flags *flags, struct chosen_guard *guard,
                      struct report *report, struct summary *total, struct error *error)
{
    AUTO_SUMMARY struct summary own = {xstrdup(guard->name), .is_partial = *guard->build};
    struct counters before = total->counts;
    struct guard_ending ending = {0};
    size_t survivors = 0;
    int r = 0;

    if (flags->kill && !own.is_partial)
        r = errand_fetch((struct errand){kill_job, .context = guard}, &survivors, sizeof(survivors),
                         error);
    if (r == 0)
        r = sum_up_and_detach(guard, &own, &ending, error);
    total->is_partial |= own.is_partial || r < 0;
    if (r < 0)
        return r;
    read_log(guard, report, &own, total);
    if (r)
        own.counts = ending.counters;
    total->counts =
        (struct counters){before.denied + own.counts.denied, before.audited + own.counts.audited,
                          before.waived + own.counts.waived, before.lost + own.counts.lost};
    notice("detached %s%s", own.guard,
           own.is_partial
               ? ". Another build attached it, so this one can neither end its processes "
                 "nor read its counters and the events that were not logged yet."
               : "");
    if (ending.was_damaged) {
        notice("%s was damaged, so its job ran unguarded: %s", own.guard, ending.damage.text);
        total->is_partial = own.is_partial = true;
    }
    if (survivors && !guard->audit)
        notice("%zu of its processes could not be killed", survivors);
    summary_print(&own);
    return 0;
}

static int detach_chosen(const struct detach_flags *flags, struct chosen_guard *chosen,
                         size_t count, struct report *report)
{
    AUTO_SUMMARY struct summary total = {.guard = xstrdup(count == 1 ? chosen->name : "all")};
    struct error error;
    bool has_undone = false;
    int status = 0;

    report_start(report);
    for (size_t i = 0; i < count; i++) {
        int64_t audited = total.counts.audited;

        if (detach_one(flags, &chosen[i], report, &total, &error) < 0)
            status = error_print(&error, EXIT_FAILURE);
        has_undone |= !chosen[i].audit && total.counts.audited > audited;
    }
    if (report_finish(report, &total, &error) < 0)
        status = error_print(&error, EXIT_FAILURE);
    return flags->fail_on_denial && (total.counts.denied || has_undone || total.is_partial)
               ? EXIT_DENIED
               : status;
}

static int detach_main(const struct cli_args *args)
{
    const struct detach_flags *flags = args->flags;
    AUTO_FREE struct chosen_guard *chosen = NULL;
    AUTO_FREE char *cgroup = NULL;
    AUTO_REPORT struct report report = {0};
    struct error error;
    size_t count;

    if (args->operand_count + (flags->cgroup != NULL) + flags->all != 1)
        return cli_usage_error(args->verb, "give one of NAME, --cgroup and --all");
    if (args->operand_count && spec_check_name(args->operands[0], &error) < 0)
        return cli_usage_error(args->verb, "%s", error.text);
    if ((flags->cgroup && cgroup_resolve(flags->cgroup, &cgroup, &error) < 0) ||
        detach_choose(args->operands[0], cgroup, &chosen, &count, &error) < 0 ||
        caller_open_report(flags->report, &report, &error) < 0)
        return error_print(&error, EXIT_FAILURE);

    int status = detach_chosen(flags, chosen, count, &report);

    if (guards_tidy(&error) < 0 || (flags->all && idle_unload(&error) < 0))
        return error_print(&error, status ? status : EXIT_FAILURE);
    return status;
}

CLI_VERB(detach_verb) = {
    .name = "detach",
    .position = 30,
    .operands = "[NAME]",
    .summary = "end a guard",
    .description =
        "Ends a guard, logs its last events and prints a summary. With the last guard, "
        "the programs are detached, and after --all they are unloaded too. The log stays.",
    .example = "sudo liveguard-bpf detach ci-41 --kill --fail-on-denial",
    .options = detach_options,
    .flags_size = sizeof(struct detach_flags),
    .max_operands = 1,
    .main = detach_main,
};
