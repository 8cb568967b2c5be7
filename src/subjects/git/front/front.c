#include "subjects/git/front/front.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"
#include "liveguard.h"
#include "rules.h"
#include "scope_abi.h"
#include "subjects/git/front/alias.h"
#include "subjects/git/front/losses.h"
#include "subjects/git/git_undo.h"
#include "subjects/git/undo.h"

#define OURSELVES "/proc/self/exe"
#define PATH_IF_UNSET "/bin:/usr/bin"
#define NAMES_SHOWN 10

/* As in a shell. */
enum {
    CANNOT_RUN = 126,
    NOT_FOUND = 127,
    KILLED = 128,
};

#define ADVICE(name, id, waivable, state, advice) advice,
static const char *const advice_of_rule[] = {LG_RULES(ADVICE)};

/* The first git on PATH that is no front, of this build or another. The caller frees it. */
static char *find_git(void)
{
    AUTO_FREE char *path = xstrdup(getenv("PATH") ?: PATH_IF_UNSET);
    AUTO_FREE char *ours = realpath(OURSELVES, NULL);

    for (char *rest = path, *directory; (directory = strsep(&rest, ":"));) {
        AUTO_FREE char *git = path_join(*directory ? directory : ".", "git");
        AUTO_FREE char *real = realpath(git, NULL);
        struct stat status;

        if (real && !same_string(real, ours ?: "") && !ends_with(real, "/liveguard-bpf") &&
            stat(real, &status) == 0 && S_ISREG(status.st_mode) && access(real, X_OK) == 0)
            return TAKE(git);
    }
    return NULL;
}

/* A request of docs/reference.md. Returns whether a guard sorts git's commands by their loss. */
static bool tell_guard(enum lg_git_finding finding)
{
    AUTO_FREE char *request =
        xasprintf("/dev/null/liveguard/0/%d/%d/", LG_SCOPE_GIT_FINDING, finding);

    for (const char *const *folder = WORDS("/dev/shm", "/tmp", getenv("TMPDIR")); *folder;
         folder++) {
        AUTO_FREE char *link = xasprintf("%s/.liveguard-%d", *folder, getpid());

        if (symlink(request, link) == 0)
            unlink(link);
        else if (errno >= LG_SCOPE_ANSWER)
            return errno > LG_SCOPE_ANSWER;
    }
    return false;
}

static int become_git(const char *program, char **arguments, enum lg_git_finding finding)
{
    AUTO_STRLIST struct strlist words = {0};
    struct error error;

    strlist_add(&words, "git");
    for (; *arguments; arguments++)
        strlist_add(&words, *arguments);
    if (finding != LG_FOUND_NO_ANSWER)
        tell_guard(finding);
    execv(program, words.items);
    error_errno(&error, "cannot run %s", program);
    return error_print(&error, CANNOT_RUN);
}

static void explain(const struct git_call *call, const struct strlist *lost)
{
    AUTO_TEXT struct text names = {0};

    for (size_t i = 0; i < lost->count && i < NAMES_SHOWN; i++) {
        text_add(&names, i ? ", " : "");
        text_add_printable(&names, lost->items[i]);
    }
    if (lost->count > NAMES_SHOWN)
        text_addf(&names, " and %zu more", lost->count - NAMES_SHOWN);
    if (!lost->count)
        notice("%s", advice_of_rule[LG_RULE_IRREVERSIBLE]);
    else if (same_string(call->command.items[0], "push"))
        notice("git was stopped, and has sent nothing. Its config forces this push, which would "
               "rewind or delete: %s\n  Merge the remote's commits first, or push to a new branch. "
               "If neither will do, ask the user to run the command.",
               names.data);
    else
        notice("git was stopped, and has changed nothing. It would destroy uncommitted work in: "
               "%s\n  Do not try another way to the same end. Commit that work, or set it aside "
               "with `git stash -u` (in a conflict, after `git add`), and run the command again. "
               "If neither will do, ask the user to run it.",
               names.data);
}

/*
 * Git would say only that it cannot read its config, so we stay to explain. Whether it is refused
 * is the kernel's to say: the repository may be the job's own, or the rule waived.
 */
static int attend_git(const struct git_call *call, char **arguments, enum lg_git_finding finding,
                      const struct strlist *lost)
{
    char rule[LIVEGUARD_RULE_ID_MAX + 1];
    pid_t git = liveguard_enter(&(struct liveguard_scope){0}) < 0 ? -1 : fork();
    int status;

    if (git == 0)
        prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (git <= 0)
        return become_git(call->program, arguments, finding);
    signal(SIGINT, SIG_IGN);
    signal(SIGQUIT, SIG_IGN);
    if (TEMP_FAILURE_RETRY(waitpid(git, &status, 0)) < 0)
        return CANNOT_RUN;
    if (status && liveguard_last_rule(rule, sizeof(rule)) >= 0 && same_string(rule, "irreversible"))
        explain(call, lost);
    return WIFEXITED(status) ? WEXITSTATUS(status) : KILLED + WTERMSIG(status);
}

static __u32 standing_of(const struct git_call *call)
{
    return call->command.count ? git_undo_read(call->command.items) : 0;
}

static int examine_and_run(struct git_call *call, char **arguments)
{
    AUTO_STRLIST struct strlist lost = {0};

    signal(SIGCHLD, SIG_DFL);
    git_call_prepend(call, arguments);
    alias_expand(call);

    __u32 standing = standing_of(call);
    bool is_plain_push = standing & LG_GIT_AS_CONFIGURED;

    if (standing == LG_GIT_REVERSIBLE)
        return become_git(call->program, arguments, LG_FOUND_NO_ANSWER);

    int r = is_plain_push ? losses_at_remote(call, &lost) : losses_in_checkout(call, &lost);

    if (r == 0 && !lost.count)
        return become_git(call->program, arguments, LG_FOUND_NO_LOSS);
    /* The kernel may not know of the config that forces a push. */
    if (lost.count || is_plain_push)
        return attend_git(call, arguments, LG_FOUND_LOSS, &lost);
    return standing ? attend_git(call, arguments, LG_FOUND_NO_ANSWER, &lost)
                    : become_git(call->program, arguments, LG_FOUND_NO_ANSWER);
}

int front_run(char **arguments)
{
    CLEANUP(git_call_free) struct git_call call = {.program = find_git()};
    struct error error;

    if (!call.program) {
        error_set(&error, ENOENT, "git: command not found");
        return error_print(&error, NOT_FOUND);
    }
    return liveguard_state() != LIVEGUARD_NONE && tell_guard(LG_FOUND_NO_ANSWER)
               ? examine_and_run(&call, arguments)
               : become_git(call.program, arguments, LG_FOUND_NO_ANSWER);
}

int front_install(const char *directory, struct error *error)
{
    AUTO_FREE char *git = find_git();
    AUTO_FREE char *ours = realpath(OURSELVES, NULL);
    AUTO_FREE char *folder = path_join(directory, ".liveguard");
    AUTO_FREE char *link = path_join(folder, "git");
    AUTO_FREE char *path = xasprintf("%s:%s", folder, getenv("PATH") ?: PATH_IF_UNSET);

    if (!git)
        return 0;
    if (!ours || mkdir(folder, 0755) < 0 || symlink(ours, link) < 0)
        return error_errno(error, "cannot put the front for git in %s", folder);
    setenv("PATH", path, true);
    return 0;
}
