#include "sys/command.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "base/alloc.h"
#include "base/error.h"
#include "base/file.h"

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

int command_status(int status)
{
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

static int spawn_and_wait(const struct launch *launch, int output, int complaints)
{
    CLEANUP(posix_spawn_file_actions_destroy) posix_spawn_file_actions_t actions;
    int status;
    pid_t child;

    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    if (launch->complaints)
        posix_spawn_file_actions_adddup2(&actions, complaints, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    if (launch->directory)
        posix_spawn_file_actions_addchdir_np(&actions, launch->directory);

    int failure = posix_spawnp(&child, launch->argv[0], &actions, NULL, launch->argv,
                               launch->variables ?: environ);

    if (failure)
        return -failure;
    if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        return -errno;
    return command_status(status);
}

/* An ignored SIGCHLD, which we can inherit, would discard the status. */
static int run_for_status(const struct launch *launch, int output, int complaints)
{
    struct sigaction before;

    if (sigaction(SIGCHLD, NULL, &before) < 0 || before.sa_handler != SIG_IGN)
        return spawn_and_wait(launch, output, complaints);
    signal(SIGCHLD, SIG_DFL);

    int status = spawn_and_wait(launch, output, complaints);

    signal(SIGCHLD, SIG_IGN);
    /* Nobody else will wait for the children that ended meanwhile. */
    while (waitpid(-1, NULL, WNOHANG) > 0)
        ;
    return status;
}

static int read_back(int file, struct text *content)
{
    return lseek(file, 0, SEEK_SET) < 0 ? -errno : file_read_fd(file, SIZE_MAX, content);
}

int command_capture(struct launch launch, struct text *output)
{
    AUTO_CLOSE int printed = memfd_create("output", MFD_CLOEXEC);
    AUTO_CLOSE int complaints = memfd_create("complaints", MFD_CLOEXEC);

    if (printed < 0 || complaints < 0)
        return -errno;

    int status = run_for_status(&launch, printed, complaints);
    int r = status < 0 ? status : read_back(printed, output);

    if (r == 0 && launch.complaints)
        r = read_back(complaints, launch.complaints);
    return r ?: status;
}

int command_run(char **argv, struct error *error)
{
    AUTO_TEXT struct text output = {0};
    int r = command_capture((struct launch){.argv = argv}, &output);

    if (r < 0)
        return error_set(error, r, "cannot run %s: %s", argv[0], strerror(-r));
    return r == 0 ? 0 : error_set(error, EIO, "`%s %s` failed", argv[0], argv[1]);
}
