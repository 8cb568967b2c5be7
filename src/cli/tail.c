#include "base/clock.h"
#include "cli/cli.h"
#include "events/describe.h"
#include "events/filter.h"
#include "events/jsonl.h"
#include "events/merge.h"
#include "events/waiter.h"
#include "guard/guard.h"
#include "spec/spec.h"

/* How long we may hold the ring of programs that have been unloaded. */
#define RECHECK_MS 1000

static const struct cli_option tail_options[] = {
    {"json", NULL, "print the events as JSON lines", false},
    {"no-follow", NULL, "stop at the end of the log", false},
    {"rule", "RULE", "only the events of this rule", true},
    {"since", "TIME", "only events from this time on: an age like 15m, or an ISO 8601 time", false},
    {"until", "TIME", "only events up to this time, and stop following then", false},
    {0},
};

static int64_t now_ms(void)
{
    return clock_ns(CLOCK_REALTIME) / NS_PER_MS;
}

static int read_filter(const struct cli_args *args, struct event_filter *filter,
                       struct error *error)
{
    const char *since = cli_value(args, "since"), *until = cli_value(args, "until");
    int64_t now = now_ms();
    int r = args->operand_count ? spec_check_name(args->operands[0], error) : 0;

    for (size_t i = 0; i < args->option_count; i++)
        if (same_string(args->options[i].option->name, "rule"))
            strlist_add(&filter->rules, args->options[i].value);
    if (r == 0 && since)
        r = filter_parse_time(since, now, &filter->since, error);
    if (r == 0 && until)
        r = filter_parse_time(until, now, &filter->until, error);
    if (r == 0 && filter->since > filter->until)
        return error_set(error, EINVAL, "--since %s is later than --until %s", since, until);
    return r;
}

static int prepare(const char *name, struct error *error)
{
    AUTO_ENGINE(engine);
    AUTO_STRLIST struct strlist logs = {0};
    int r = guards_open(&engine, error);

    if (r < 0)
        return r;

    AUTO_CLOSE int directory = log_open_directory(error);

    if (directory < 0 || !name)
        return directory < 0 ? directory : 0;

    AUTO_CLOSE int log = log_open(name, 0, 0, error);

    log_list(&logs);
    if (log != -ENOENT)
        return log < 0 ? log : 0;
    if (guard_find(&engine, name) || strlist_has(&logs, name))
        return 0;
    return error_set(error, ENOENT, "there is no guard or log named %s in %s", name, LOG_DIRECTORY);
}

static void print_event(json_object *event, bool as_json)
{
    AUTO_TEXT struct text prefix = {0};

    if (as_json) {
        jsonl_print(stdout, event);
        return;
    }
    text_add_printable(&prefix, json_get_text(event, "time"));
    text_add(&prefix, " ");
    text_add_printable(&prefix, json_get_text(event, "guard"));
    text_add(&prefix, ": ");
    describe_print(stdout, prefix.data, event);
}

static void print_new_events(const struct cli_args *args, const struct event_filter *filter,
                             struct merge *merge)
{
    AUTO_STRLIST struct strlist names = {0};

    if (args->operand_count)
        strlist_add(&names, args->operands[0]);
    else
        log_list(&names);
    merge_refresh(merge, &names);
    for (json_object *event; (event = merge_next(merge)); json_object_put(event))
        if (filter_passes(filter, event))
            print_event(event, cli_has(args, "json"));
    fflush(stdout);
}

static int follow(const struct cli_args *args, const struct event_filter *filter,
                  struct error *error)
{
    AUTO_MERGE struct merge merge = {0};
    AUTO_WAITER(waiter);
    struct pollfd output = {STDOUT_FILENO, 0, 0};
    bool is_last = cli_has(args, "no-follow");

    for (;;) {
        print_new_events(args, filter, &merge);
        if (is_last || ferror(stdout) || output.revents)
            return 0;

        bool should_drain = waiter_wait(&waiter, &output, 1, RECHECK_MS);

        /* Decided before the last drain, so that no event up to that time stays in the ring. */
        is_last = now_ms() > filter->until;

        int r = should_drain || is_last ? waiter_drain(&waiter, error) : 0;

        if (r < 0)
            return r;
    }
}

static int tail_main(const struct cli_args *args)
{
    struct event_filter filter = {.since = INT64_MIN, .until = INT64_MAX};
    struct error error;
    int status = 0;

    if (read_filter(args, &filter, &error) < 0)
        status = cli_usage_error(args->verb, "%s", error.text);
    else if (prepare(args->operands[0], &error) < 0 || follow(args, &filter, &error) < 0)
        status = error_print(&error, EXIT_FAILURE);
    strlist_free(&filter.rules);
    return status;
}

CLI_VERB(tail_verb) = {
    .name = "tail",
    .position = 70,
    .operands = "[NAME]",
    .summary = "show who tried what",
    .description =
        "Prints a guard's log so far and then follows it; without a name, every guard's, "
        "in order of time. It works after the guard has ended.",
    .example = "sudo liveguard-bpf tail\n"
               "sudo liveguard-bpf tail ci-41 --rule checkout --since 2h --no-follow",
    .options = tail_options,
    .max_operands = 1,
    .main = tail_main,
};
