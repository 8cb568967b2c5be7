#include "subjects/git/git_status.h"

#include <fts.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "subjects/git/git_run.h"

static int ask(const char *tree, char *const *argv, struct strlist *lines, struct error *error)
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

static int add_files_below(char *directory, struct strlist *paths, struct error *error)
{
    FTS *walk =
        fts_open((char *[]){directory, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    int r = walk ? 0 : error_errno(error, "cannot read %s", directory);

    for (FTSENT *entry; r == 0 && (entry = fts_read(walk));) {
        if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR)
            r = error_set(error, entry->fts_errno, "cannot read %s: %s", entry->fts_path,
                          strerror(entry->fts_errno));
        else if (entry->fts_info != FTS_D && entry->fts_info != FTS_DP)
            strlist_add(paths, entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    return r;
}

/*
 * Git lists a directory only if it is a repository. The outer one has nothing of an untracked one,
 * so its history is uncommitted work too.
 */
static int add_entry(const char *tree, const char *entry, const struct strlist *surveyed_apart,
                     struct strlist *paths, struct error *error)
{
    static char *const argv[] = {"git",      "ls-files",           "-z", "--cached",
                                 "--others", "--exclude-standard", NULL};
    bool is_repository = ends_with(entry, "/");
    AUTO_FREE char *name = xstrndup(entry, strlen(entry) - is_repository);
    AUTO_FREE char *path = path_join(tree, name);

    if (!is_repository)
        strlist_add(paths, path);
    if (!is_repository || strlist_has(surveyed_apart, path))
        return 0;

    AUTO_FREE char *dot_git = path_join(path, ".git");
    AUTO_STRLIST struct strlist files = {0};
    int r = ask(path, argv, &files, error);

    strlist_for_each(file, &files)
        r = r < 0 ? r : add_entry(path, file, surveyed_apart, paths, error);
    return r < 0 ? r : add_files_below(dot_git, paths, error);
}

/* A line is the state in the index, the state in the work tree, a space and the path. */
static bool tells_of_deletion(const char *line)
{
    return starts_with(line, "D ") || (line[1] == 'D' && line[0] != 'U');
}

int git_status_list(const char *tree, const struct strlist *surveyed_apart, struct strlist *paths,
                    struct error *error)
{
    static char *const argv[] = {"git",
                                 "status",
                                 "--porcelain=v1",
                                 "-z",
                                 "--no-renames",
                                 "--untracked-files=all",
                                 "--ignore-submodules=all",
                                 NULL};
    AUTO_STRLIST struct strlist lines = {0};
    int r = ask(tree, argv, &lines, error);

    strlist_for_each(line, &lines) {
        if (r == 0 && (strlen(line) <= strlen("XY ") || line[2] != ' '))
            r = error_set(error, EPROTO, "cannot make sense of `git status` in %s", tree);
        if (r == 0 && !tells_of_deletion(line))
            r = add_entry(tree, line + strlen("XY "), surveyed_apart, paths, error);
    }
    return r;
}
