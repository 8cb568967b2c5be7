#include "subjects/work/review.h"

#include <fcntl.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "subjects/work/refs.h"
#include "sys/command.h"

#define ID_DIGITS 10

static void add_time(struct text *text, time_t time)
{
    char clock[64];

    strftime(clock, sizeof(clock), "%F %T", localtime_r(&time, &(struct tm){0}));
    text_add(text, clock);
}

static void add_version(const struct attic *attic, const struct record *record, struct text *text)
{
    AUTO_FREE char *path = path_join(attic->root, record->path);
    AUTO_FREE char *here = getcwd(NULL, 0);
    bool is_near = here && path_within(path, here) && strlen(path) > strlen(here) + 1 &&
                   path[strlen(here) + 1] != '-';
    AUTO_FREE char *word = shell_word(is_near ? path + strlen(here) + 1 : path);
    AUTO_FREE char *id = version_hex(&record->version);

    text_add_printablef(text, "  liveguard-bpf restore --copy %.*s %s   # ", ID_DIGITS, id, word);
    add_time(text, record->time);
    text_add(text, ", ");
    text_add_size(text, record->version.size);
    text_add(text, record->flags & RECORD_BY_JOB ? ", by the job\n" : "\n");
}

static void add_dropped(const struct attic *attic, const struct run *run, struct text *text)
{
    AUTO_JSON json_object *dropped = json_object_new_object();

    refs_find_dropped(attic->root, &run->journal, dropped);
    json_object_object_foreach(dropped, key, command) {
        (void)key;
        text_add_printablef(text, "  %s", json_object_get_string(command));
        text_add(text, "\n");
    }
}

static void add_run(const struct attic *attic, const struct run *run, struct text *text)
{
    AUTO_HISTORIES struct histories histories = {0};

    journal_sort(&run->journal, &histories);
    array_for_each(history, histories.items, histories.count)
        for (size_t i = 0; i < history->count; i++) {
            const struct record *record = history->records[i];
            bool repeats = false;

            for (size_t later = i + 1; later < history->count && !repeats; later++)
                repeats = version_equals(&record->version, &history->records[later]->version);
            if (!repeats && (!(record->flags & RECORD_QUIET) || attic->paths.count) &&
                version_is_copied(&record->version) && attic_wants(attic, record->path) &&
                store_has(&attic->store, &record->version) && attic_differs(attic, record))
                add_version(attic, record, text);
        }
    if (!attic->paths.count)
        add_dropped(attic, run, text);
}

int review_list(const struct wish *wish, struct error *error)
{
    AUTO_ATTIC struct attic attic;
    int r = attic_open(&attic, wish, error);
    bool has_any = false;

    array_for_each(run, attic.runs.items, attic.runs.count) {
        AUTO_TEXT struct text lines = {0};
        AUTO_TEXT struct text title = {0};

        if (r == 0 && (!wish->run || same_string(wish->run, run->name)))
            add_run(&attic, run, &lines);
        if (!lines.length)
            continue;
        add_time(&title, run->began / NS_PER_SECOND);
        print_line("# run %s, %s", run->name, title.data);
        fputs(lines.data, stdout);
        has_any = true;
    }
    if (r == 0 && !has_any)
        notice("no kept version differs from what is in %s", attic.root);
    return r;
}

/* A tab stays, so that the lines keep their shape. */
static void print_as_text(const struct text *output)
{
    AUTO_TEXT struct text shown = {0};

    for (size_t at = 0, start = 0; at < output->length; at++)
        if (output->data[at] == '\n' || output->data[at] == '\t') {
            text_add_printable_bytes(&shown, output->data + start, at - start);
            text_add_bytes(&shown, output->data + at, 1);
            start = at + 1;
        }
    fputs(text_string(&shown), stdout);
}

static int run_diff(const char *inner, int kept, int current, struct error *error)
{
    AUTO_FREE char *name = printablef("%s", inner);
    AUTO_FREE char *old = xasprintf("kept/%s", name);
    AUTO_FREE char *new = xasprintf("now/%s", name);
    AUTO_FREE char *kept_path = xasprintf("/proc/%d/fd/%d", getpid(), kept);
    AUTO_FREE char *current_path =
        current < 0 ? xstrdup("/dev/null") : xasprintf("/proc/%d/fd/%d", getpid(), current);
    char *argv[] = {"diff", "-u", "-L", old, "-L", new, kept_path, current_path, NULL};
    AUTO_TEXT struct text text = {0};
    int r = command_capture((struct launch){.argv = argv}, &text);

    if (r < 0)
        return error_set(error, r, "cannot run diff: %s", strerror(-r));
    if (r > 1)
        return error_set(error, EIO, "diff could not compare %s", inner);
    if (!text.length)
        printf("%s differs only in its mode, or is missing\n", name);
    print_as_text(&text);
    return 0;
}

static int show_difference(const struct attic *attic, const struct record *record,
                           struct error *error)
{
    AUTO_FREE char *path = path_join(attic->root, record->path);
    AUTO_CLOSE int kept = store_open_object(&attic->store, &record->version);
    struct version now;

    if (kept < 0)
        return error_set(error, kept, "the copy of %s is damaged, or no longer kept", path);
    version_of_path(path, &now);

    AUTO_CLOSE int current =
        now.mode && !S_ISDIR(now.mode) ? version_open_content(AT_FDCWD, path) : -1;

    return run_diff(record->path, kept, current, error);
}

int review_diff(const struct wish *wish, struct error *error)
{
    AUTO_ATTIC struct attic attic;
    struct choice choice = {0};
    int r = attic_open(&attic, wish, error);

    if (r == 0)
        r = attic_choose(&attic, wish, &choice, error);

    AUTO_FREE const struct record **records = choice.records;

    /* A process that has changed its user may not open its own descriptors. */
    prctl(PR_SET_DUMPABLE, 1);
    array_for_each(record, records, choice.count)
        if (r == 0 && !S_ISDIR((*record)->version.mode))
            r = show_difference(&attic, *record, error);
    return r < 0 || choice.count ? r : review_explain_nothing(&attic, wish, error);
}

void review_mention_dropped(const struct attic *attic, const struct run *run)
{
    AUTO_TEXT struct text commands = {0};

    if (!attic->paths.count)
        add_dropped(attic, run, &commands);
    if (commands.length)
        fprintf(stderr, "liveguard: git has lost these since run %s began. To bring one back:\n%s",
                run->name, commands.data);
}

int review_explain_nothing(const struct attic *attic, const struct wish *wish, struct error *error)
{
    const struct run *last = NULL;

    strlist_for_each(inner, &attic->paths) {
        AUTO_FREE char *path = path_join(attic->root, inner);

        if (*wish->paths && lstat(path, &(struct stat){0}) < 0)
            return error_set(error, ENOENT,
                             "no run has kept a copy of %s.\n  If git has it: git restore", path);
    }
    array_for_each(run, attic->runs.items, attic->runs.count)
        if (!last && (wish->run ? same_string(run->name, wish->run)
                                : !starts_with(run->name, RUN_OF_RESTORE)))
            last = run;
    notice("nothing to restore: %s has left no file unlike its copy.\n  `liveguard-bpf restore "
           "--list` shows the versions of all runs.",
           *wish->paths || wish->run ? "the job" : "the last run");
    if (last)
        review_mention_dropped(attic, last);
    return 0;
}
