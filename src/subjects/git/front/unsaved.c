#include "subjects/git/front/unsaved.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/git/front/stop.h"

#define MARKER_LENGTH 7

struct survey {
    const struct git_call *call;
    char *top;
    bool enters_submodules;
    struct stop stop;
    struct unsaved *unsaved;
};

static void survey_free(struct survey *survey)
{
    free(survey->top);
    stop_free(&survey->stop);
}

void unsaved_free(struct unsaved *unsaved)
{
    strlist_free(&unsaved->edited);
    strlist_free(&unsaved->staged);
    strlist_free(&unsaved->masked);
}

/* What follows `count` fields, or NULL. */
static const char *after_fields(const char *line, int count)
{
    for (; line && count > 0; count--)
        line = (line = strchr(line, ' ')) ? line + 1 : NULL;
    return line;
}

/* Whether the file is gone, or its content is that of an object which `names` holds. */
static bool is_kept_in(const struct survey *survey, const char *path, const char *names)
{
    AUTO_FREE char *file = path_join(survey->top, path);
    struct stat status;

    if (lstat(file, &status) < 0)
        return errno == ENOENT;

    AUTO_FREE char *name = git_ask_line(survey->call, WORDS("hash-object", "--", file));

    return name && strstr(names, name);
}

static bool is_marker(const char *text, char character)
{
    return strspn(text, (char[]){character, 0}) >= MARKER_LENGTH;
}

/* A combined diff has ++ before a line that neither side has, and -- before one that both had. */
static bool holds_only_conflicts(const struct survey *survey, const char *path)
{
    AUTO_FREE char *pathspec = xasprintf(":(top,literal)%s", path);
    AUTO_FREE char *diff = git_ask_line(survey->call, WORDS("diff-files", "--cc", "--", pathspec));
    bool has_markers = false, in_base = false;

    for (char *rest = diff ? strstr(diff, "\n@@@") : NULL, *line; (line = strsep(&rest, "\n"));) {
        if (starts_with(line, "--"))
            return false;
        if (!starts_with(line, "++"))
            continue;
        line += strlen("++");
        if (is_marker(line, '<') || is_marker(line, '>'))
            has_markers = true;
        else if (is_marker(line, '|') || is_marker(line, '='))
            in_base = *line == '|';
        else if (!in_base)
            return false;
    }
    return has_markers;
}

/* `line` names the object of each side. */
static void add_conflict(const struct survey *survey, const char *line, const char *path)
{
    AUTO_FREE char *merged = stop_merged_object(survey->call, &survey->stop, path);
    AUTO_FREE char *names = xasprintf("%s %s", line, merged ?: "");

    if (!is_kept_in(survey, path, names) && !holds_only_conflicts(survey, path))
        strlist_add(&survey->unsaved->edited, path);
    /* After `checkout -m` or `stash pop`, a side may be work that was never committed. */
    if (!survey->stop.is_midway)
        strlist_add(&survey->unsaved->staged, path);
}

/* A line of --porcelain=v2 starts with its kind, the two states, and four letters on submodules. */
static int add_status_line(const struct survey *survey, const char *line)
{
    const char *path = after_fields(line, *line == '?' ? 1 : *line == 'u' ? 10 : 8);
    struct unsaved *unsaved = survey->unsaved;

    if (*line == '#')
        return 0;
    if (!path || !*path || !strchr("1u?", *line))
        return -EPROTO;

    const char *states = after_fields(line, 1), *submodule = after_fields(line, 2);

    if (*line == '?') {
        strlist_push(&unsaved->edited, xstrndup(path, strlen(path) - ends_with(path, "/")));
    } else if (*submodule == 'S') {
        if (survey->enters_submodules && !starts_with(submodule + 2, ".."))
            strlist_add(&unsaved->edited, path);
    } else if (*line == 'u') {
        add_conflict(survey, line, path);
    } else {
        if (!strchr(".D", states[0]) && !stop_has_staged(survey->call, &survey->stop, path))
            strlist_add(&unsaved->staged, path);
        if (!strchr(".D", states[1]))
            strlist_add(&unsaved->edited, path);
    }
    return 0;
}

/* `status` passes over the files that are marked --assume-unchanged or --skip-worktree. */
static int add_hidden(const struct survey *survey)
{
    AUTO_STRLIST struct strlist lines = {0};
    int r = git_ask_list(survey->call, WORDS("-C", survey->top, "ls-files", "-z", "-v", "--stage"),
                         NULL, &lines);

    strlist_for_each(line, &lines) {
        const char *tab = strchr(line, '\t');
        bool is_masked = islower((unsigned char)*line);

        if (!tab || (!is_masked && *line != 'S') || is_kept_in(survey, tab + 1, line))
            continue;
        strlist_add(&survey->unsaved->edited, tab + 1);
        if (is_masked)
            strlist_add(&survey->unsaved->masked, tab + 1);
    }
    return r;
}

static bool is_staged_or_in_conflict(const char *line)
{
    return *line == 'u' || (starts_with(line, "1 ") && line[2] != '.');
}

int unsaved_find(const struct git_call *call, bool enters_submodules, struct unsaved *unsaved)
{
    CLEANUP(survey_free)
    struct survey survey = {call,
                            git_ask_line(call, WORDS("rev-parse", "--show-toplevel")),
                            enters_submodules,
                            {0},
                            unsaved};
    AUTO_STRLIST struct strlist lines = {0};
    bool may_be_merging = false;

    if (!survey.top)
        return -ENOENT;

    int r = git_ask_list(call,
                         WORDS("status", "--porcelain=v2", "-z", "--no-renames",
                               "--untracked-files=all", "--ignore-submodules=none"),
                         NULL, &lines);

    strlist_for_each(line, &lines)
        may_be_merging |= is_staged_or_in_conflict(line);
    if (r == 0 && may_be_merging)
        r = stop_read(call, &survey.stop);
    if (r == 0 && may_be_merging)
        r = stop_compare_index(call, &survey.stop);
    strlist_for_each(line, &lines)
        r = r < 0 ? r : add_status_line(&survey, line);
    return r < 0 ? r : add_hidden(&survey);
}
