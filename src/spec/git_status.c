#include "spec/git_status.h"

#include <fcntl.h>
#include <fts.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "sys/errand.h"

#define COMPLAINT_BYTES 500

struct question {
    const char *tree;
    char *const *argv;
};

/* Whatever else starts with GIT_ may point at another repository, index or set of ignored files. */
static bool is_passed_on(const char *variable)
{
    return !starts_with(variable, "GIT_") || starts_with(variable, "GIT_CONFIG_GLOBAL=") ||
           starts_with(variable, "GIT_CONFIG_SYSTEM=") ||
           starts_with(variable, "GIT_CONFIG_NOSYSTEM=") || starts_with(variable, "GIT_EXEC_PATH=");
}

static int start_git(const struct question *question, int output, int complaints, pid_t *git)
{
    AUTO_STRLIST struct strlist variables = {0};
    posix_spawn_file_actions_t actions;

    for (char **variable = environ; *variable; variable++)
        if (is_passed_on(*variable))
            strlist_add(&variables, *variable);
    strlist_add(&variables, "GIT_DIR=.git");
    strlist_add(&variables, "GIT_WORK_TREE=.");
    strlist_add(&variables, "GIT_OPTIONAL_LOCKS=0");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, question->tree);

    int failure = posix_spawnp(git, "git", &actions, NULL, question->argv, variables.items);

    posix_spawn_file_actions_destroy(&actions);
    return -failure;
}

static int complain(int complaints, const char *tree, struct error *error)
{
    char text[COMPLAINT_BYTES + 1] = "";
    ssize_t length = pread(complaints, text, COMPLAINT_BYTES, 0);

    text[strcspn(text, "\n")] = '\0';
    return error_set(error, EIO,
                     "git cannot tell what is uncommitted in %s: %s.\n"
                     "  To do without: --allow uncommitted",
                     tree, length > 0 ? text : "it failed");
}

/* It runs as an errand, so it may change how signals are handled. */
static int ask_git(void *context, struct text *reply, struct error *error)
{
    const struct question *question = context;
    AUTO_CLOSE int output = memfd_create("git-output", MFD_CLOEXEC);
    AUTO_CLOSE int complaints = memfd_create("git-complaints", MFD_CLOEXEC);
    pid_t git;
    int status;

    if (output < 0 || complaints < 0)
        return error_errno(error, "cannot take git's output");
    signal(SIGCHLD, SIG_DFL);

    int r = start_git(question, output, complaints, &git);

    if (r < 0)
        return error_set(error, r,
                         "cannot run git to learn what is uncommitted: %s.\n"
                         "  Install it, or do without: --allow uncommitted",
                         strerror(-r));
    if (TEMP_FAILURE_RETRY(waitpid(git, &status, 0)) < 0 || status != 0)
        return complain(complaints, question->tree, error);
    if (lseek(output, 0, SEEK_SET) < 0 || file_read_fd(output, SIZE_MAX, reply) < 0)
        return error_errno(error, "cannot read git's output");
    return 0;
}

/* Git must end each line of its answer with a NUL. */
static int ask(const char *tree, char *const *argv, struct strlist *lines, struct error *error)
{
    AUTO_FREE char *dot_git = path_join(tree, ".git");
    AUTO_USER struct user owner = {0};
    AUTO_TEXT struct text answer = {0};
    struct stat status;

    if (stat(dot_git, &status) < 0)
        return error_errno(error, "cannot look at %s", dot_git);
    if (geteuid() != 0 && geteuid() != status.st_uid)
        return error_set(error, EPERM, "%s is another user's", dot_git);
    user_by_id(status.st_uid, &owner);

    int r = errand_run((struct errand){ask_git, &(struct question){tree, argv}, .user = &owner},
                       &answer, error);

    strlist_split(lines, answer.data, answer.length);
    return r;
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
