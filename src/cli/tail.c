#include <string.h>

#include "base/clock.h"
#include "cli/cli.h"
#include "events/filter.h"
#include "events/fold.h"
#include "events/jsonl.h"
#include "events/merge.h"
#include "events/waiter.h"
#include "guard/guard.h"
#include "guard/scribe.h"
#include "kernel/record.h"
#include "policy/suggest.h"
#include "sys/errand.h"

/* How long we may hold the ring of programs that have been unloaded. */
#define RECHECK_MS 1000

struct tail_flags {
    bool json;
    bool no_follow;
    struct strlist rule;
    const char *since;
    const char *until;
};

static const struct cli_option tail_options[] = {
    {"json", NULL, "print the events as JSON lines", false, CLI_INTO(tail_flags, json)},
    {"no-follow", NULL, "stop at the end of the log", false, CLI_INTO(tail_flags, no_follow)},
    {"rule", "RULE", "only the events of this rule", true, CLI_INTO(tail_flags, rule)},
    {"since", "TIME", "only events from this time on: an age like 15m, or an ISO 8601 time", false,
     CLI_INTO(tail_flags, since)},
    {"until", "TIME", "only events up to this time, and stop following then", false,
     CLI_INTO(tail_flags, until)},
    {0},
};

struct tail {
    const struct tail_flags *flags;
    const char *name; /* NULL for every guard */
    struct event_filter filter;
    struct merge merge;
    struct fold fold;
    struct strlist rules; /* that exist, as far as we have seen */
};

static void tail_free(struct tail *tail)
{
    merge_free(&tail->merge);
    fold_free(&tail->fold);
    strlist_free(&tail->rules);
}

static int64_t now_ms(void)
{
    return clock_ns(CLOCK_REALTIME) / NS_PER_MS;
}

static int read_filter(struct tail *tail, struct error *error)
{
    const char *since = tail->flags->since, *until = tail->flags->until;
    struct event_filter *filter = &tail->filter;
    int64_t now = now_ms();
    int r = tail->name ? spec_check_name(tail->name, error) : 0;

    *filter = (struct event_filter){tail->flags->rule, INT64_MIN, INT64_MAX};
    if (r == 0 && since)
        r = filter_parse_time(since, now, &filter->since, error);
    if (r == 0 && until)
        r = filter_parse_time(until, now, &filter->until, error);
    if (r == 0 && filter->since > filter->until)
        return error_set(error, EINVAL, "--since %s is later than --until %s", since, until);
    return r;
}

/* Drains, and replies with each wanted rule that a standing guard has. */
static int drain_once(void *context, struct text *reply, struct error *error)
{
    const struct strlist *wanted = context;
    AUTO_ENFORCER(enforcer);
    AUTO_SPEC struct spec spec = {0};
    int r = guards_open(&enforcer, false, error);

    enforcer_for_each_guard(guard, &enforcer)
    {
        if (r == 0 && wanted->count)
            r = record_read(guard, &spec, error);
        for (size_t i = 0; i < spec.rule_count; i++)
            if (strlist_has(wanted, spec.rules[i].id))
                text_addf(reply, "%s ", spec.rules[i].id);
    }
    return r;
}

static int prepare(struct tail *tail, struct error *error)
{
    AUTO_STRLIST struct strlist logs = {0};
    AUTO_TEXT struct text rules = {0};
    struct errand drain = {drain_once, &tail->filter.rules, .apart = true};
    int r = geteuid() == 0 ? errand_run(drain, &rules, error) : scribe_await(tail->name, error);

    if (r < 0)
        return r;
    for (char *rest = rules.data, *rule; (rule = strsep(&rest, " "));)
        strlist_add_once(&tail->rules, rule);
    for (size_t i = 0; i < LG_BUILTIN_RULES; i++)
        strlist_add(&tail->rules, builtin_rules[i].id);
    if (geteuid() != 0)
        return 0;

    AUTO_CLOSE int log = tail->name ? log_open(tail->name, 0, 0, error) : log_open_directory(error);

    if (log != -ENOENT || !tail->name)
        return log < 0 ? log : 0;
    r = log_list(&logs, error);
    if (r < 0 || record_exists(tail->name) || strlist_has(&logs, tail->name))
        return r;
    return error_set(error, ENOENT, "there is no guard or log named %s in %s", tail->name,
                     LOG_DIRECTORY);
}

static void print_event(struct tail *tail, json_object *event)
{
    AUTO_FREE char *prefix =
        printablef("%s %s: ", json_get_text(event, "time"), json_get_text(event, "guard"));

    if (tail->flags->json)
        jsonl_print(stdout, event);
    else
        fold_print(&tail->fold, prefix, event);
}

static int print_new_events(struct tail *tail, struct error *error)
{
    AUTO_STRLIST struct strlist names = {0};
    int r = tail->name ? 0 : log_list(&names, error);

    if (tail->name)
        strlist_add(&names, tail->name);
    merge_refresh(&tail->merge, &names);
    for (json_object *event; (event = merge_next(&tail->merge)); json_object_put(event)) {
        strlist_add_once(&tail->rules, json_get_text(event, "rule"));
        if (filter_passes(&tail->filter, event))
            print_event(tail, event);
    }
    fflush(stdout);
    return r;
}

/* No error: it may be a policy's own rule, which a later guard will have. */
static void warn_of_unknown_rules(const struct tail *tail)
{
    strlist_for_each(wanted, &tail->filter.rules) {
        struct suggestion suggestion = {.typed = wanted};

        strlist_for_each(rule, &tail->rules)
            suggestion_consider(&suggestion, rule);
        if (!strlist_has(&tail->rules, wanted))
            notice("warning: no guard or log has a rule \"%.100s\"%s", wanted,
                   suggestion_hint(&suggestion));
    }
}

/* In a process apart, so that a `tail` that is stopped, or whose reader is, holds up nobody. */
static int keep_draining(void *context, struct text *reply, struct error *error)
{
    AUTO_WAITER(waiter);
    int r = 0;

    (void)context;
    (void)reply;
    for (bool drains = true; r == 0; drains = waiter_wait(&waiter, NULL, 0, RECHECK_MS))
        r = drains ? waiter_drain(&waiter, error) : 0;
    return r;
}

static int follow(struct tail *tail, struct error *error)
{
    AUTO_ERRAND struct errand drainer = {keep_draining, .apart = true, .answer = -1};
    AUTO_WAITER(waiter);
    int r = geteuid() == 0 ? errand_start(&drainer, error) : 0;

    for (bool is_last = false; r == 0 && !is_last && !ferror(stdout);) {
        struct pollfd ends[] = {{STDOUT_FILENO, 0, 0}, {drainer.answer, POLLIN, 0}};
        int64_t start = clock_ms();

        waiter_wait(&waiter, ends, ARRAY_SIZE(ends), RECHECK_MS);
        if (clock_ms() - start >= RECHECK_MS)
            fold_flush(&tail->fold);
        if (ends[0].revents || ends[1].revents)
            return ends[0].revents ? 0 : errand_finish(&drainer, NULL, error);
        /* Decided before a last drain, so that no event up to that time stays in the ring. */
        is_last = now_ms() > tail->filter.until;
        if (is_last)
            r = geteuid() == 0 ? guards_tidy(error) : scribe_await(tail->name, error);
        r = r < 0 ? r : print_new_events(tail, error);
    }
    return r;
}

static int tail_main(const struct cli_args *args)
{
    CLEANUP(tail_free) struct tail tail = {args->flags, args->operands[0], .fold.out = stdout};
    struct error error;

    if (read_filter(&tail, &error) < 0)
        return cli_usage_error(args->verb, "%s", error.text);
    if (prepare(&tail, &error) < 0 || print_new_events(&tail, &error) < 0)
        return error_print(&error, EXIT_FAILURE);
    warn_of_unknown_rules(&tail);

    int r = tail.flags->no_follow ? 0 : follow(&tail, &error);

    fold_flush(&tail.fold);
    return r < 0 ? error_print(&error, EXIT_FAILURE) : 0;
}

CLI_VERB(tail_verb) = {
    .name = "tail",
    .position = 70,
    .operands = "[NAME]",
    .summary = "show who tried what",
    .description =
        "Prints a guard's log so far and then follows it; without a name, every guard's, "
        "in order of time. It works after the guard has ended. Without root, it reads the "
        "guards that you made.",
    .example = "sudo liveguard-bpf tail\n"
               "sudo liveguard-bpf tail ci-41 --rule checkout --since 2h --no-follow",
    .options = tail_options,
    .flags_size = sizeof(struct tail_flags),
    .max_operands = 1,
    .main = tail_main,
};
