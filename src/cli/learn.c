#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "cli/cli.h"
#include "events/draft.h"
#include "events/reader.h"
#include "guard/guard.h"
#include "guard/scribe.h"
#include "policy/paths.h"
#include "spec/spec.h"

#define LINE_BYTES_MAX (8 << 20)

struct learn_flags {
    const char *report;
    bool write;
};

static const struct cli_option learn_options[] = {
    {"report", "FILE", "read this report of JSON lines instead of a log", false,
     CLI_INTO(learn_flags, report)},
    {"write", NULL, "add the entries to .liveguard.yaml, which keeps all that it has", false,
     CLI_INTO(learn_flags, write)},
    {0},
};

static bool take_line(struct lessons *lessons, const char *line)
{
    struct json_tokener *tokener = must_exist(json_tokener_new());
    bool is_whole = true;

    /* A file with CR for its line ends has all its events on one line. */
    while (is_whole && *(line += strspn(line, " \t\r\n"))) {
        AUTO_JSON json_object *event = json_tokener_parse_ex(tokener, line, -1);

        is_whole = lessons_add_event(lessons, event);
        line += json_tokener_get_parse_end(tokener);
    }
    json_tokener_free(tokener);
    return is_whole;
}

static int read_report(const char *path, struct lessons *lessons, struct error *error)
{
    AUTO_FCLOSE FILE *file = fopen(path, "re");
    AUTO_FREE char *line = xcalloc(LINE_BYTES_MAX, 1);

    for (size_t number = 1; file && fgets(line, LINE_BYTES_MAX, file); number++)
        if (!*line || !take_line(lessons, number == 1 ? skip_bom(line) : line))
            return error_set(error, EINVAL,
                             "%s:%zu: this is not an event.\n  learn reads JSON lines, as `run "
                             "--report FILE.jsonl` writes them.",
                             path, number);
    return file && !ferror(file) ? 0 : error_errno(error, "cannot read the report %s", path);
}

static int read_log(const char *wanted, struct lessons *lessons, struct error *error)
{
    AUTO_FREE char *name = wanted ? xstrdup(wanted) : NULL;

    int r = geteuid() == 0 ? guards_tidy(error) : scribe_await(wanted, error);

    if (r == 0 && !name)
        r = log_newest(&name, error);
    if (r == 0 && !name)
        return error_set(error, ENOENT, "no log in %s has an event", LOG_DIRECTORY);

    AUTO_CLOSE int file = r < 0 ? r : log_open(name, 0, 0, error);

    if (file < 0)
        return file;

    AUTO_LOG_READER struct log_reader log = log_reader_at(name, (struct log_position){0});

    if (!wanted)
        notice("reading the log of %s, which is the newest", name);
    for (const char *line; (line = log_reader_next(&log));)
        if (!take_line(lessons, line))
            notice("skipping a damaged line in the log of %s", name);
    return 0;
}

/* The file that `run` would find, or else a new one at the root of the checkout. */
static int find_policy(char **file, struct error *error)
{
    AUTO_FREE char *directory = NULL;
    AUTO_FREE char *root = NULL;
    int r = policy_discover(file, error);

    if (r == 0 && !*file)
        r = policy_current_directory(&directory, error);
    if (directory)
        r = policy_checkout_root(directory, &root, error);
    if (directory)
        *file = path_join(root ? root : directory, POLICY_FILE);
    return r;
}

static int write_policy(const struct lessons *lessons, const struct user *caller,
                        struct error *error)
{
    const struct policy_owner owner = {user_home(caller), .uid = caller->uid};
    AUTO_FREE char *file = NULL;
    bool changed = false;
    int r = find_policy(&file, error);

    if (r == 0)
        r = draft_file(file, lessons, &owner, &changed, error);
    if (r == 0)
        notice(changed ? "wrote %s" : "%s needs no change", file);
    return r;
}

static int learn(const struct cli_args *args, struct error *error)
{
    const struct learn_flags *flags = args->flags;
    AUTO_USER struct user caller = {0};
    AUTO_LESSONS struct lessons lessons = {0};
    AUTO_TEXT struct text policy = {0};
    int r = user_caller(&caller, error);
    AUTO_FREE char *home = r == 0 && user_home(&caller) ? realpath(user_home(&caller), NULL) : NULL;

    lessons.home = home ? home : user_home(&caller);
    if (r == 0 && !flags->report)
        r = read_log(args->operands[0], &lessons, error);
    if (r == 0)
        r = user_become(&caller, error);
    if (r == 0 && flags->report)
        r = read_report(flags->report, &lessons, error);
    if (r < 0)
        return r;
    lessons_finish(&lessons);
    if (lessons.lost)
        notice("warning: %lld events were lost, so more may be needed", (long long)lessons.lost);
    if (!lessons.count) {
        notice("nothing was refused, so there is nothing to allow");
        return 0;
    }
    r = draft_text(&policy, &lessons, NULL, error);
    if (r == 0 && flags->write)
        r = write_policy(&lessons, &caller, error);
    if (r == 0)
        fputs(policy.data, stdout);
    return r;
}

static int learn_main(const struct cli_args *args)
{
    const struct learn_flags *flags = args->flags;
    struct error error;

    if (flags->report && args->operand_count)
        return cli_usage_error(args->verb, "give NAME or --report, and not both");
    if (args->operand_count && spec_check_name(args->operands[0], &error) < 0)
        return cli_usage_error(args->verb, "%s", error.text);

    int r = learn(args, &error);

    return r < 0 ? error_print(&error, r == -EINVAL ? EXIT_USAGE : EXIT_FAILURE) : 0;
}

CLI_VERB(learn_verb) = {
    .name = "learn",
    .position = 75,
    .operands = "[NAME]",
    .summary = "draft the policy that a run needed",
    .description =
        "Reads the events of an enforced or audited run, and prints the smallest policy under "
        "which they would have passed. What looks like the accident itself comes out as a comment, "
        "for a person to decide. With neither NAME nor --report, it reads the newest log. Without "
        "root, that is one of your own.",
    .example = "liveguard-bpf run --profile strict --audit --report run.jsonl -- pytest\n"
               "liveguard-bpf learn --report run.jsonl --write",
    .options = learn_options,
    .flags_size = sizeof(struct learn_flags),
    .max_operands = 1,
    .main = learn_main,
};
