#include "run/child.h"

#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "base/file.h"
#include "sys/command.h"

static int become_command(int gate, const struct job *job, const struct inherited *inherited)
{
    struct error error;
    char go;

    /* If the supervisor dies first, the gate closes and the command never runs. */
    if (read(gate, &go, 1) != 1)
        return EXIT_NOT_STARTED;

    bool under_sudo = geteuid() == 0 && getenv("SUDO_UID");

    if (user_become(job->user, &error) < 0 || SUBJECTS_ASK(launch, job->spec, &error) < 0)
        return error_print(&error, EXIT_NOT_STARTED);
    command_bind_environment(&job->spec->variables);
    signal(SIGCHLD, inherited->child_handler);
    sigprocmask(SIG_SETMASK, &inherited->mask, NULL);
    return command_exec(job->argv, under_sudo);
}

int child_start(struct child *child, const struct job *job, const struct inherited *inherited,
                struct error *error)
{
    int pair[2];

    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) < 0)
        return error_errno(error, "cannot create a socket");

    AUTO_CLOSE int theirs = pair[1];

    *child = (struct child){fork(), pair[0]};
    if (child->pid == 0) {
        close(child->gate);
        _exit(become_command(theirs, job, inherited));
    }
    return child->pid < 0 ? error_errno(error, "cannot fork") : 0;
}

/* A reader sees the end of a pipe only when every writer has closed it. Ours are close-on-exec. */
static void drop_inherited_descriptors(void)
{
    AUTO_STRLIST struct strlist names = {0};
    AUTO_CLOSE int null = open("/dev/null", O_RDWR | O_CLOEXEC);

    if (file_list("/proc/self/fd", &names) < 0)
        return;
    strlist_for_each(name, &names) {
        int fd = (int)strtol(name, NULL, 10);

        if (fd < STDERR_FILENO)
            dup2(null, fd);
        else if (fd > STDERR_FILENO && fcntl(fd, F_GETFD) == 0)
            close(fd);
    }
}

void child_release(struct child *child)
{
    drop_inherited_descriptors();
    send(child->gate, "", 1, MSG_NOSIGNAL);
    cleanup_close(&child->gate);
}

void child_abandon(struct child *child)
{
    if (child->gate < 0)
        return;
    cleanup_close(&child->gate);
    if (child->pid > 0)
        waitpid(child->pid, NULL, 0);
}
