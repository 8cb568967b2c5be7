#include "subjects/git/front/ask.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/file.h"

void git_call_free(struct git_call *call)
{
    free(call->program);
    strlist_free(&call->options);
    strlist_free(&call->command);
}

static bool takes_value(const char *option)
{
    static const char *const options[] = {"-C",           "-c",           "--git-dir",
                                          "--work-tree",  "--namespace",  "--super-prefix",
                                          "--config-env", "--attr-source"};

    for (size_t i = 0; i < ARRAY_SIZE(options); i++)
        if (same_string(option, options[i]))
            return true;
    return false;
}

void git_call_prepend(struct git_call *call, char *const *words)
{
    AUTO_STRLIST struct strlist rest = call->command;

    call->command = (struct strlist){0};
    for (; *words && **words == '-'; words++) {
        strlist_add(&call->options, *words);
        if (takes_value(*words) && words[1])
            strlist_add(&call->options, *++words);
    }
    for (; *words; words++)
        strlist_add(&call->command, *words);
    strlist_add_all(&call->command, &rest);
}

/* Without optional locks, `status` leaves the index as it is. */
static int start(const char *program, char **arguments, int output, pid_t *git)
{
    AUTO_STRLIST struct strlist variables = {0};
    posix_spawn_file_actions_t actions;

    strlist_add(&variables, "GIT_OPTIONAL_LOCKS=0");
    for (char **variable = environ; *variable; variable++)
        strlist_add(&variables, *variable);
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);

    int failure = posix_spawnp(git, program, &actions, NULL, arguments, variables.items);

    posix_spawn_file_actions_destroy(&actions);
    return -failure;
}

int git_ask(const struct git_call *call, const char *const *words, const struct strlist *more,
            struct text *answer)
{
    AUTO_STRLIST struct strlist arguments = {0};
    int ends[2], status;
    pid_t git;

    strlist_add(&arguments, "git");
    strlist_add_all(&arguments, &call->options);
    for (; *words; words++)
        strlist_add(&arguments, *words);
    if (more)
        strlist_add_all(&arguments, more);
    if (pipe2(ends, O_CLOEXEC) < 0)
        return -errno;

    int r = start(call->program, arguments.items, ends[1], &git);

    close(ends[1]);

    int reading = r < 0 ? r : file_read_fd(ends[0], SIZE_MAX, answer);

    close(ends[0]);
    if (r < 0)
        return r;
    if (TEMP_FAILURE_RETRY(waitpid(git, &status, 0)) < 0 || !WIFEXITED(status))
        return -ECHILD;
    return reading < 0 ? reading : WEXITSTATUS(status);
}

int git_ask_list(const struct git_call *call, const char *const *words, const struct strlist *more,
                 struct strlist *entries)
{
    AUTO_TEXT struct text answer = {0};

    if (git_ask(call, words, more, &answer) != 0)
        return -EIO;
    for (size_t at = 0; at < answer.length; at += strlen(answer.data + at) + 1)
        strlist_add(entries, answer.data + at);
    return 0;
}

char *git_ask_line(const struct git_call *call, const char *const *words)
{
    AUTO_TEXT struct text answer = {0};

    if (git_ask(call, words, NULL, &answer) != 0)
        return NULL;
    return xstrndup(text_string(&answer), answer.length - ends_with(text_string(&answer), "\n"));
}
