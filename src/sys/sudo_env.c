#include "sys/sudo_env.h"

#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/file.h"
#include "sys/process.h"

#define ENVIRONMENT_BYTES_MAX (8 << 20)

/* A script may stand between it and us. 0 if there is none. */
static pid_t nearest_sudo(pid_t pid)
{
    AUTO_FREE char *name = pid ? process_name(pid) : NULL;

    return !name || word_in(name, "sudo sudo-rs") ? pid : nearest_sudo(process_parent(pid));
}

void sudo_env_read(struct strlist *dropped)
{
    /* doas and pkexec become their command, so there the parent is the caller. */
    AUTO_FREE char *path = xasprintf("/proc/%d/environ", nearest_sudo(getppid()) ?: getppid());
    AUTO_TEXT struct text bytes = {0};
    AUTO_STRLIST struct strlist variables = {0};

    if (file_read(path, ENVIRONMENT_BYTES_MAX, &bytes) < 0)
        return;
    strlist_split(&variables, text_string(&bytes), bytes.length);
    strlist_for_each(variable, &variables) {
        AUTO_FREE char *name = xstrndup(variable, strcspn(variable, "="));

        if (variable[strlen(name)] && !getenv(name))
            strlist_add(dropped, variable);
    }
}
