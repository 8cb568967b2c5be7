#include "sys/command.h"

#include <fcntl.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/text.h"

void command_strip_environment(bool (*strips)(const void *context, const char *variable),
                               const void *context)
{
    char **kept = environ;

    if (!environ)
        return;
    for (char **variable = environ; *variable; variable++)
        if (!strips(context, *variable))
            *kept++ = *variable;
    *kept = NULL;
}

void command_bind_environment(const struct strlist *bindings)
{
    strlist_for_each(binding, bindings) {
        AUTO_FREE char *name = xstrndup(binding, strcspn(binding, "="));

        unsetenv(name);
        setenv(name, binding + strlen(name) + 1, true);
    }
}

int command_exec(char **argv, bool under_sudo)
{
    struct error error;

    execvp(argv[0], argv);
    if (errno != ENOENT) {
        error_errno(&error, "cannot run %s", argv[0]);
        return error_print(&error, EXIT_CANNOT_EXECUTE);
    }
    error_set(&error, ENOENT, "%s: command not found%s", argv[0],
              under_sudo && !strchr(argv[0], '/')
                  ? ".\n  sudo replaces PATH with its secure_path. Leave sudo out: `liveguard-bpf "
                    "run` calls it for the privileged part alone, and keeps your PATH."
                  : "");
    return error_print(&error, EXIT_NOT_FOUND);
}

int command_run(char **argv, struct error *error)
{
    CLEANUP(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    int status = -1;
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);

    int failure = posix_spawnp(&child, argv[0], &actions, NULL, argv, environ);

    if (failure)
        return error_set(error, failure, "cannot run %s: %s", argv[0], strerror(failure));
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    return status == 0 ? 0 : error_set(error, EIO, "`%s %s` failed", argv[0], argv[1]);
}
