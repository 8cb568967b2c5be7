/*
 * harness_launch CGROUP UID GROUP PROGRAM [ARG]...: enters a cgroup, becomes a user, and executes.
 * An empty CGROUP or UID stays as it is. Unlike a shell or su, it leaves the environment alone.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FAILED = 99,
    CANNOT_EXECUTE = 126,
    NOT_FOUND = 127,
};

static void enter_cgroup(const char *path)
{
    int dir = open(path, O_PATH | O_CLOEXEC);
    int procs = openat(dir, "cgroup.procs", O_WRONLY | O_CLOEXEC);

    if (procs < 0 || write(procs, "0", 1) != 1)
        err(FAILED, "cannot enter %s", path);
}

static void become_user(uid_t uid, gid_t second_group)
{
    const gid_t groups[] = {uid, second_group};

    if (setgroups(2, groups) < 0 || setgid(uid) < 0 || setuid(uid) < 0)
        err(FAILED, "cannot become user %u", uid);
}

int main(int argc, char **argv)
{
    if (argc < 5)
        errx(FAILED, "too few arguments");
    if (*argv[1])
        enter_cgroup(argv[1]);
    if (*argv[2])
        become_user(strtoul(argv[2], NULL, 10), strtoul(argv[3], NULL, 10));
    execvp(argv[4], argv + 4);
    err(errno == ENOENT ? NOT_FOUND : CANNOT_EXECUTE, "%s", argv[4]);
}
