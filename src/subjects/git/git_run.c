#include "subjects/git/git_run.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "sys/errand.h"

#define COMPLAINT_BYTES 500

/* Whatever else starts with GIT_ may point at another repository, index or set of ignored files. */
static bool is_passed_on(const char *variable)
{
    return !starts_with(variable, "GIT_") || starts_with(variable, "GIT_CONFIG_GLOBAL=") ||
           starts_with(variable, "GIT_CONFIG_SYSTEM=") ||
           starts_with(variable, "GIT_CONFIG_NOSYSTEM=") || starts_with(variable, "GIT_EXEC_PATH=");
}

static int start_git(const struct git_call *call, int output, int complaints, pid_t *git)
{
    AUTO_STRLIST struct strlist variables = {0};
    posix_spawn_file_actions_t actions;

    for (char **variable = environ; *variable; variable++)
        if (is_passed_on(*variable))
            strlist_add(&variables, *variable);
    strlist_push(&variables, xasprintf("GIT_DIR=%s", call->git_dir));
    strlist_add(&variables, "GIT_WORK_TREE=.");
    strlist_add(&variables, "GIT_OPTIONAL_LOCKS=0");
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addchdir_np(&actions, call->directory);

    int failure = posix_spawnp(git, "git", &actions, NULL, call->argv, variables.items);

    posix_spawn_file_actions_destroy(&actions);
    return -failure;
}

static int complain(int complaints, struct error *error)
{
    char text[COMPLAINT_BYTES + 1] = "";
    ssize_t length = pread(complaints, text, COMPLAINT_BYTES, 0);

    text[strcspn(text, "\n")] = '\0';
    return error_set(error, EIO, "%s", length > 0 ? text : "it failed");
}

/* It runs as an errand, so it may change how signals are handled. */
static int ask_git(void *context, struct text *reply, struct error *error)
{
    const struct git_call *call = context;
    AUTO_CLOSE int output = memfd_create("git-output", MFD_CLOEXEC);
    AUTO_CLOSE int complaints = memfd_create("git-complaints", MFD_CLOEXEC);
    pid_t git;
    int status;

    if (output < 0 || complaints < 0)
        return error_errno(error, "cannot take git's output");
    signal(SIGCHLD, SIG_DFL);

    int r = start_git(call, output, complaints, &git);

    if (r < 0)
        return error_set(error, r, "%s", strerror(-r));
    if (TEMP_FAILURE_RETRY(waitpid(git, &status, 0)) < 0 || status != 0)
        return complain(complaints, error);
    if (lseek(output, 0, SEEK_SET) < 0 || file_read_fd(output, SIZE_MAX, reply) < 0)
        return error_errno(error, "cannot read git's output");
    return 0;
}

int git_run(const struct git_call *call, struct strlist *lines, struct error *error)
{
    AUTO_USER struct user user = {0};
    AUTO_TEXT struct text answer = {0};

    user_by_id(call->user, &user);

    int r = errand_run((struct errand){ask_git, (void *)call, .user = &user}, &answer, error);

    strlist_split(lines, answer.data, answer.length);
    return r;
}
