#include "subjects/work/git_status.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "subjects/git/git.h"

#define PATHS_A_CALL 200

void status_free(struct status *status)
{
    array_for_each(entry, status->entries, status->count) {
        free(entry->path);
        free(entry->staged);
    }
    free(status->entries);
}

int git_ask(const char *tree, char *const *argv, struct strlist *lines, struct error *error)
{
    AUTO_FREE char *dot_git = path_join(tree, ".git");
    struct stat status;

    if (stat(dot_git, &status) < 0)
        return error_errno(error, "cannot look at %s", dot_git);
    if (geteuid() != 0 && geteuid() != status.st_uid)
        return error_set(error, EPERM, "%s is another user's", dot_git);

    int r = git_run(&(struct git_call){tree, ".git", status.st_uid, argv}, lines, error);

    if (r == -EIO)
        return error_set(error, r,
                         "git cannot tell what is uncommitted in %s: %s.\n"
                         "  To do without: --allow uncommitted",
                         tree, error->text);
    if (r < 0)
        return error_set(error, r,
                         "cannot run git to learn what is uncommitted: %s.\n"
                         "  Install it, or do without: --allow uncommitted",
                         error->text);
    return 0;
}

/* The fields of a changed file in git-status(1), "Porcelain Format Version 2". */
enum {
    STATES = 1,
    INDEX_MODE = 4,
    INDEX_OBJECT = 7,
    FIELDS_OF_CHANGE = 8,
    FIELDS_OF_CONFLICT = 10,
};

static bool add_entry(const char *tree, char *line, struct status *status)
{
    char kind = *line, *fields[FIELDS_OF_CONFLICT];
    int count = kind == '1' ? FIELDS_OF_CHANGE : kind == 'u' ? FIELDS_OF_CONFLICT : 1;

    /* A setting can ask for headers. */
    if (kind == '#')
        return true;
    for (int i = 0; i < count; i++)
        fields[i] = strsep(&line, " ");
    if (!line || !*line || !strchr("1u?!", kind))
        return false;

    struct status_entry *entry = ARRAY_PUSH(status->entries, status->count);

    entry->is_directory = ends_with(line, "/");
    line[strlen(line) - entry->is_directory] = '\0';
    entry->path = path_join(tree, line);
    entry->state = count == 1 ? kind : 'M';
    if (kind == '1' && word_matches(fields[STATES], "[MAT][MTD]", 0))
        entry->staged = xasprintf("%s,%s", fields[INDEX_MODE], fields[INDEX_OBJECT]);
    return true;
}

int git_status_read(const char *tree, struct status *status, struct error *error)
{
    static char *const argv[] = {"git",
                                 "status",
                                 "--porcelain=v2",
                                 "-z",
                                 "--no-renames",
                                 "--untracked-files=all",
                                 "--ignored=matching",
                                 "--ignore-submodules=all",
                                 NULL};
    AUTO_STRLIST struct strlist lines = {0};
    int r = git_ask(tree, argv, &lines, error);

    strlist_for_each(line, &lines)
        if (r == 0 && !add_entry(tree, line, status))
            r = error_set(error, EPROTO, "cannot make sense of `git status` in %s", tree);
    return r;
}

int git_list_tracked(const char *tree, const struct strlist *paths, struct strlist *tracked,
                     struct error *error)
{
    size_t count = paths ? paths->count : 1;
    AUTO_STRLIST struct strlist lines = {0};
    int r = 0;

    for (size_t at = 0; r == 0 && at < count;) {
        char *argv[PATHS_A_CALL + 1] = {"git", "--literal-pathspecs", "ls-files", "-z", "--"};

        for (size_t used = 5; used < PATHS_A_CALL && at < count; at++)
            argv[used++] = paths ? paths->items[at] : ".";
        r = git_ask(tree, argv, &lines, error);
    }
    strlist_for_each(line, &lines)
        strlist_push(tracked, path_join(tree, line));
    return r;
}

int git_list_overlooked(const char *tree, struct strlist *paths, struct error *error)
{
    AUTO_STRLIST struct strlist lines = {0};
    int r = git_ask(tree, (char *[]){"git", "ls-files", "-z", "-v", NULL}, &lines, error);

    /* The tags of assume-unchanged and of skip-worktree. */
    strlist_for_each(line, &lines)
        if (*line && strchr("hsS", *line))
            strlist_push(paths, path_join(tree, line + strlen("h ")));
    return r;
}
