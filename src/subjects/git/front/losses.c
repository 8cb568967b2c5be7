#include "subjects/git/front/losses.h"

#include <string.h>

#include "base/alloc.h"
#include "subjects/git/front/line.h"
#include "subjects/git/front/overwrite.h"
#include "subjects/git/front/stop.h"
#include "subjects/git/git_undo.h"

static bool enters_submodules(const struct git_call *call, const struct line *line)
{
    if (line->given[OPTION_SUBMODULES] || line->given[OPTION_NO_SUBMODULES])
        return line->given[OPTION_SUBMODULES];

    AUTO_FREE char *value = git_ask_line(call, WORDS("config", "--bool", "submodule.recurse"));

    return value && same_string(value, "true");
}

/* The object that a name stands for, or NULL. The caller frees it. */
static char *resolve(const struct git_call *call, const char *name)
{
    return git_ask_line(call,
                        WORDS("rev-parse", "--verify", same_string(name, "-") ? "@{-1}" : name));
}

/* With no `name`, it writes from the index. One that does not resolve may be a remote's branch. */
static int write_from(const struct git_call *call, const struct line *line, const char *name,
                      struct overwrite overwrite, struct strlist *lost)
{
    /* --merge brings back a conflict, also one whose resolution is staged. */
    if (!name && line->given['m']) {
        name = "HEAD";
        overwrite.resets_index = true;
        overwrite.only_adds = false;
    }

    AUTO_FREE char *tree = name ? resolve(call, name) : NULL;

    overwrite.source = !name ? FROM_INDEX : tree ? FROM_TREE : FROM_UNKNOWN;
    overwrite.tree = tree;
    overwrite.enters_submodules = enters_submodules(call, line);
    return overwrite_losses(call, &overwrite, lost);
}

static const char *target_of(const struct line *line)
{
    return line->operands.count ? line->operands.items[0] : "HEAD";
}

static void add_pathspecs(const struct line *line, size_t first, struct strlist *paths)
{
    for (size_t i = first; i < line->operands.count; i++)
        strlist_add(paths, line->operands.items[i]);
    strlist_add_all(paths, &line->paths);
}

static int by_reset(const struct git_call *call, const struct line *line, struct strlist *lost)
{
    bool is_hard = line->given[OPTION_HARD];

    if (!is_hard && !line->given['m'])
        return -EINVAL;
    return write_from(call, line, target_of(line),
                      (struct overwrite){.resets_index = true, .only_staged = !is_hard}, lost);
}

/* Unless it is told to force or merge, git itself refuses a switch that would lose anything. */
static int by_switch(const struct git_call *call, const struct line *line, struct strlist *lost)
{
    if (!line->given['f'] && !line->given['m'])
        return 0;
    return write_from(call, line, target_of(line), (struct overwrite){.resets_index = true}, lost);
}

/* Git tries the first operand as a commit, then as a path, then as a remote's branch. */
static bool starts_with_commit(const struct git_call *call, const struct line *line)
{
    AUTO_STRLIST struct strlist files = {0};

    if (!line->operands.count || line->has_dashes)
        return line->operands.count;

    const char *first = line->operands.items[0];
    AUTO_FREE char *object = resolve(call, first);

    if (object || strstr(first, "..."))
        return true;
    return line->operands.count == 1 && !line->given['p'] &&
           git_ask_list(call, WORDS("ls-files", "-z", "--", first), NULL, &files) == 0 &&
           !files.count;
}

static int by_checkout(const struct git_call *call, const struct line *line, struct strlist *lost)
{
    AUTO_STRLIST struct strlist paths = {0};
    bool has_commit = starts_with_commit(call, line);

    add_pathspecs(line, has_commit, &paths);
    if (!paths.count && !line->given['p'])
        return by_switch(call, line, lost);
    return write_from(call, line, has_commit ? target_of(line) : NULL,
                      (struct overwrite){.paths = paths.count ? &paths : NULL,
                                         .resets_index = has_commit,
                                         .only_adds = !line->given['p']},
                      lost);
}

static int by_restore(const struct git_call *call, const struct line *line, struct strlist *lost)
{
    AUTO_STRLIST struct strlist paths = {0};
    bool is_staged = line->given['S'];

    if (is_staged && !line->given['W'])
        return 0;
    add_pathspecs(line, 0, &paths);
    return write_from(
        call, line, line->source ?: (is_staged ? "HEAD" : NULL),
        (struct overwrite){.paths = paths.count ? &paths : NULL, .resets_index = is_staged}, lost);
}

static int by_rm(const struct git_call *call, const struct line *line, struct strlist *lost)
{
    AUTO_STRLIST struct strlist paths = {0};

    if (line->given[OPTION_CACHED] || line->given['n'])
        return 0;
    add_pathspecs(line, 0, &paths);
    return overwrite_losses(call,
                            &(struct overwrite){FROM_NOTHING, .paths = &paths, .resets_index = true,
                                                .enters_submodules = true},
                            lost);
}

/* Ignored files are no work, so the dry run goes without -x. It also lists empty directories. */
static int by_clean(const struct git_call *call, const struct line *line, struct strlist *lost)
{
    AUTO_STRLIST struct strlist selection = {0};
    AUTO_STRLIST struct strlist removals = {0};

    if (line->given['n'] || (line->given['X'] && !line->excludes.count))
        return 0;
    /* With -X, a pattern adds to what goes. */
    if (!line->given['X'])
        strlist_add_all(&selection, &line->excludes);
    strlist_add(&selection, "--");
    add_pathspecs(line, 0, &selection);

    int r = git_ask_list(
        call,
        WORDS("clean", "-n", line->given['d'] ? "-d" : "-n", line->given['f'] > 1 ? "-ff" : "-n"),
        &selection, &removals);

    if (r < 0 || !removals.count)
        return r;
    return git_ask_list(call, WORDS("ls-files", "--full-name", "-z", "-o", "--exclude-standard"),
                        &selection, lost);
}

/* A rebase ends with a hard reset, and the others as `reset --merge` does. */
static int by_giving_up(const struct git_call *call, const struct line *line, struct strlist *lost)
{
    CLEANUP(stop_free) struct stop stop = {0};
    bool is_rebase = same_string(call->command.items[0], "rebase");

    if (!line->given[OPTION_ABORT] && !line->given[OPTION_SKIP])
        return -EINVAL;

    int r = stop_read(call, &stop);
    AUTO_FREE char *origin = r == 0 && is_rebase ? stop_rebase_origin(&stop) : NULL;

    if (r < 0 || (is_rebase ? !origin : !stop.is_midway))
        return r;
    return write_from(call, line, origin && line->given[OPTION_ABORT] ? origin : "HEAD",
                      (struct overwrite){.resets_index = true, .only_staged = !is_rebase}, lost);
}

static const struct command {
    const char *name;
    const char *letters;
    int (*add_losses)(const struct git_call *call, const struct line *line, struct strlist *lost);
} commands[] = {
    {"am", "", by_giving_up},
    {"checkout", "23b:B:dflmpqt::", by_checkout},
    {"cherry-pick", "", by_giving_up},
    {"clean", "de:fnqxX", by_clean},
    {"merge", "", by_giving_up},
    {"rebase", "", by_giving_up},
    {"reset", "q", by_reset},
    {"restore", "23mpqs:SW", by_restore},
    {"revert", "", by_giving_up},
    {"rm", "fnqr", by_rm},
    {"switch", "c:C:dfmqt::", by_switch},
};

int losses_in_checkout(const struct git_call *call, struct strlist *lost)
{
    CLEANUP(line_free) struct line line = {0};

    for (const struct command *each = commands; each < commands + ARRAY_SIZE(commands); each++)
        if (call->command.count && same_string(each->name, call->command.items[0]))
            return line_read(&call->command, each->letters, &line)
                       ?: each->add_losses(call, &line, lost);
    return -ENOTSUP;
}

/* An entry is a key, and its value on a second line. */
static bool forces_push(char *entry)
{
    struct git_setting setting = {.value = entry};

    setting.key = strsep(&setting.value, "\n");

    AUTO_FREE char *remote = git_setting_forces_push(&setting);

    return remote;
}

/* A line is a flag, FROM:TO and a summary, between tabs. A whole report ends with "Done". */
static int read_dry_push(char *report, struct strlist *lost)
{
    bool is_whole = false;

    for (char *line; (line = strsep(&report, "\n"));) {
        const char *colon = strchr(line, ':');

        if (colon && (starts_with(line, "+\t") || starts_with(line, "-\t")))
            strlist_push(lost, xstrndup(colon + 1, strcspn(colon + 1, "\t")));
        is_whole |= same_string(line, "Done");
    }
    return is_whole ? 0 : -EIO;
}

int losses_at_remote(const struct git_call *call, struct strlist *lost)
{
    AUTO_STRLIST struct strlist settings = {0};
    AUTO_STRLIST struct strlist rehearsal = {0};
    AUTO_TEXT struct text report = {0};
    bool may_force = false;
    int r = git_ask_list(call, WORDS("config", "--list", "-z"), NULL, &settings);

    strlist_for_each(setting, &settings)
        may_force |= forces_push(setting);
    if (r < 0 || !may_force)
        return r;

    /* Our options come last, so that they win over --quiet and --verify. */
    char **word = call->command.items;

    for (; *word && !same_string(*word, "--"); word++)
        strlist_add(&rehearsal, *word);
    for (const char *const *ours = WORDS("--porcelain", "--verbose", "--no-verify"); *ours; ours++)
        strlist_add(&rehearsal, *ours);
    for (; *word; word++)
        strlist_add(&rehearsal, *word);
    strlist_remove(&rehearsal, "push");
    r = git_ask(call, WORDS("push", "--dry-run"), &rehearsal, &report);
    return r < 0 ? r : read_dry_push(report.data, lost);
}
