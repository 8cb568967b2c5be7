#include "subjects/git/git_run.h"

#include <string.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "sys/command.h"
#include "sys/errand.h"

#define COMPLAINT_BYTES 500

/* Whatever else starts with GIT_ may point at another repository, index or set of ignored files. */
static bool is_passed_on(const char *variable)
{
    return !starts_with(variable, "GIT_") || starts_with(variable, "GIT_CONFIG_GLOBAL=") ||
           starts_with(variable, "GIT_CONFIG_SYSTEM=") ||
           starts_with(variable, "GIT_CONFIG_NOSYSTEM=") || starts_with(variable, "GIT_EXEC_PATH=");
}

static int ask_git(void *context, struct text *reply, struct error *error)
{
    const struct git_call *call = context;
    AUTO_STRLIST struct strlist variables = {0};
    AUTO_TEXT struct text complaints = {0};

    for (char **variable = environ; *variable; variable++)
        if (is_passed_on(*variable))
            strlist_add(&variables, *variable);
    strlist_push(&variables, xasprintf("GIT_DIR=%s", call->git_dir));
    strlist_add(&variables, "GIT_WORK_TREE=.");
    strlist_add(&variables, "GIT_OPTIONAL_LOCKS=0");

    int r = command_capture(
        (struct launch){call->argv, variables.items, call->directory, &complaints}, reply);

    if (r < 0)
        return error_set(error, r, "%s", strerror(-r));
    if (r == 0)
        return 0;

    const char *complaint = complaints.length ? complaints.data : "it failed";
    size_t length = strcspn(complaint, "\n");

    return error_set(error, EIO, "%.*s", (int)MIN(length, COMPLAINT_BYTES), complaint);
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
