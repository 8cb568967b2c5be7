/* exec_via HOW FILE [ARGV...]: executes FILE in one of the ways that there are. */
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <spawn.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int exec_at(const char *opened, const char *path, char **argv, int flags)
{
    syscall(SYS_execveat, open(opened, O_RDONLY), path, argv, environ, flags);
    return errno;
}

/* Returns an errno, or 0 if a child ran it. */
static int exec_by(const char *how, char *file, char **argv)
{
    char dir[4096];
    pid_t child;
    int error;

    snprintf(dir, sizeof(dir), "%s", file);
    if (strcmp(how, "execveat") == 0)
        return exec_at(dirname(dir), basename(file), argv, 0);
    if (strcmp(how, "fexecve") == 0)
        return exec_at(file, "", argv, AT_EMPTY_PATH);
    if (strcmp(how, "execve") == 0) {
        syscall(SYS_execve, file, *argv ? argv : NULL, environ);
        return errno;
    }
    if (strcmp(how, "vfork") != 0)
        return EINVAL;
    error = posix_spawn(&child, file, NULL, NULL, argv, environ);
    return error || wait(NULL) == child ? error : errno;
}

static int exec_via_main(int argc, char **argv)
{
    int error = argc < 3 ? EINVAL : exec_by(argv[1], argv[2], argv + 3);

    if (error)
        puts(error == EPERM ? "refused" : strerror(error));
    return 0;
}
