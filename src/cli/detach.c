#include "base/alloc.h"
#include "cli/caller.h"
#include "events/describe.h"
#include "events/drain.h"
#include "events/reader.h"
#include "guard/guard.h"
#include "kernel/foreign.h"
#include "run/orphans.h"
#include "sys/cgroup.h"

static const struct cli_option detach_options[] = {
    {"cgroup", "PATH|self", "the guard on this cgroup", false},
    {"all", NULL, "every guard", false},
    {"kill", NULL, "first end the job's processes, but for protected ones and our own ancestors",
     false},
    {"report", "FILE",
     "write the events to FILE: JUnit for .xml, Markdown for .md, else JSON lines", false},
    {"fail-on-denial", NULL, "exit 122 if the guard denied anything", false},
    {0},
};

static bool is_chosen(const struct cli_args *args, const char *cgroup, json_object *record)
{
    if (cgroup)
        return same_string(json_get_text(record, "cgroup"), cgroup);
    return !args->operand_count || same_string(json_get_text(record, "name"), args->operands[0]);
}

/* Does not clear up first: a guard whose cgroup is gone still has a result to give. */
static int choose(const struct cli_args *args, json_object *chosen, struct error *error)
{
    AUTO_FREE char *cgroup = NULL;
    AUTO_ENGINE(engine);
    int r = engine_open(&engine, false, error);

    if (r == 0 && cli_has(args, "cgroup"))
        r = cgroup_resolve(cli_value(args, "cgroup"), &cgroup, error);
    if (r < 0)
        return r;

    AUTO_JSON json_object *records = foreign_list();

    engine_for_each_guard(guard, &engine) {
        json_object *record = guard->ledger.phase == LG_LIVE ? guard_record(guard) : NULL;

        if (record)
            json_push(records, record);
    }
    json_for_each(record, records)
        if (is_chosen(args, cgroup, record))
            json_push(chosen, json_object_get(record));
    if (json_count(chosen) || cli_has(args, "all"))
        return 0;
    return error_set(error, ENOENT, "no guard is %s %s.\n  `liveguard-bpf status` lists them.",
                     cgroup ? "on the cgroup" : "named", cgroup ? cgroup : args->operands[0]);
}

static int end_guard(json_object *record, json_object **counters, struct error *error)
{
    AUTO_ENGINE(engine);
    int r = engine_open(&engine, false, error);

    if (r < 0)
        return r;
    if (json_get(record, "layout"))
        return foreign_detach(record, error);

    struct lg_guard *guard = guard_find(&engine, json_get_text(record, "name"));

    if (guard && guard->id == json_get_number(record, "id"))
        *counters = guard_end(&engine, guard);
    return 0;
}

static void read_log(json_object *record, struct report *report, struct summary *own,
                     struct summary *total)
{
    AUTO_LOG_READER struct log_reader log =
        log_reader_at(own->guard, (struct log_position){json_get_number(record, "log_file"),
                                                        json_get_number(record, "log_offset")});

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

/* `total` gets the events, and `counters` the exact counts, of all guards so far. */
static int detach_one(const struct cli_args *args, json_object *record, struct report *report,
                      struct summary *total, json_object *counters, struct error *error)
{
    static const char *const keys[] = {"denied", "audited", "waived", "lost"};
    AUTO_SUMMARY struct summary own = {.guard = xstrdup(json_get_text(record, "name"))};
    AUTO_JSON json_object *final = NULL;
    bool is_foreign = json_get(record, "layout");
    struct orphans orphans = {0};
    int r = 0;

    if (cli_has(args, "kill") && !is_foreign)
        r = orphans_settle(own.guard, json_get_number(record, "id"), false, &orphans, error);
    if (r == 0)
        r = end_guard(record, &final, error);
    if (r < 0)
        return r;
    read_log(record, report, &own, total);
    summary_set_counters(&own, final);

    const int64_t counts[] = {own.denied, own.audited, own.waived, own.lost};

    for (size_t i = 0; i < ARRAY_SIZE(keys); i++)
        json_set_number(counters, keys[i], json_get_number(counters, keys[i]) + counts[i]);
    notice("detached %s%s", own.guard,
           is_foreign ? ". Another build attached it, so this one can neither end its processes "
                        "nor read the events that were not logged yet."
                      : "");
    if (orphans.left && !json_get_bool(record, "audit"))
        notice("%zu of its processes could not be killed", orphans.left);
    summary_print(&own);
    return 0;
}

static int detach_chosen(const struct cli_args *args, json_object *chosen, struct report *report)
{
    const char *name =
        json_count(chosen) == 1 ? json_get_text(json_item(chosen, 0), "name") : "all";
    AUTO_SUMMARY struct summary total = {.guard = xstrdup(name)};
    AUTO_JSON json_object *counters = json_object_new_object();
    struct error error;
    int status = 0;

    report_start(report);
    json_for_each(record, chosen)
        if (detach_one(args, record, report, &total, counters, &error) < 0)
            status = error_print(&error, EXIT_FAILURE);
    summary_set_counters(&total, counters);
    if (report_finish(report, &total, &error) < 0)
        status = error_print(&error, EXIT_FAILURE);
    return cli_has(args, "fail-on-denial") && total.denied ? EXIT_DENIED : status;
}

static void clear_up(void)
{
    AUTO_ENGINE(engine);

    guards_open(&engine, &(struct error){0});
}

static int detach_main(const struct cli_args *args)
{
    AUTO_JSON json_object *chosen = json_object_new_array();
    AUTO_REPORT struct report report = {0};
    struct error error;
    int status;

    if (args->operand_count + cli_has(args, "cgroup") + cli_has(args, "all") != 1)
        return cli_usage_error(args->verb, "give one of NAME, --cgroup and --all");
    if (args->operand_count && spec_check_name(args->operands[0], &error) < 0)
        return cli_usage_error(args->verb, "%s", error.text);
    if (choose(args, chosen, &error) < 0 || caller_open_report(args, &report, &error) < 0)
        status = error_print(&error, EXIT_FAILURE);
    else
        status = detach_chosen(args, chosen, &report);
    clear_up();
    return status;
}

CLI_VERB(detach_verb) = {
    .name = "detach",
    .position = 30,
    .operands = "[NAME]",
    .summary = "end a guard",
    .description = "Ends a guard, logs its last events and prints a summary. With the last guard, "
                   "the programs and pins go too. The log stays.",
    .example = "sudo liveguard-bpf detach ci-41 --kill --fail-on-denial",
    .options = detach_options,
    .max_operands = 1,
    .main = detach_main,
};
