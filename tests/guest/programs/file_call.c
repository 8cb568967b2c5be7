/* file_call CALL PATH [OTHER]: makes one system call that changes a file. Exits with its errno. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <sys/xattr.h>
#include <unistd.h>

enum {
    BAD_USAGE = 99,
    OTHER_USER = 1,
};

static int bind_to(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};

    snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);
    return bind(socket(AF_UNIX, SOCK_STREAM, 0), (struct sockaddr *)&address, sizeof(address));
}

/* An access list that leaves only the owner's right to read. */
static int set_acl(const char *path)
{
    static const unsigned acl[] = {2, 0x40001, -1U, 0x4, -1U, 0x20, -1U};

    return setxattr(path, "system.posix_acl_access", acl, sizeof(acl), 0);
}

static int open_as(const char *call, const char *path)
{
    static const struct {
        const char *name;
        int flags;
    } ways[] = {
        {"append", O_WRONLY | O_APPEND},
        {"update", O_RDWR},
        {"overwrite", O_WRONLY | O_CREAT | O_TRUNC},
        {"open-truncate", O_RDONLY | O_TRUNC},
        {"open-create", O_RDONLY | O_CREAT},
        {"tmpfile", O_WRONLY | O_TMPFILE},
    };

    for (size_t i = 0; i < sizeof(ways) / sizeof(*ways); i++)
        if (strcmp(call, ways[i].name) == 0) {
            int fd = open(path, ways[i].flags, 0644);

            return fd < 0 || !(ways[i].flags & O_ACCMODE) ? fd : (int)write(fd, "new", 3);
        }
    errx(BAD_USAGE, "no such call: %s", call);
}

static int call_on_two(const char *call, const char *path, const char *other)
{
    if (strcmp(call, "link") == 0)
        return link(path, other);
    if (strcmp(call, "symlink") == 0)
        return symlink(path, other);
    return renameat2(AT_FDCWD, path, AT_FDCWD, other,
                     strcmp(call, "exchange") == 0 ? RENAME_EXCHANGE : 0);
}

static int call_on_one(const char *call, const char *path)
{
    if (strcmp(call, "truncate") == 0)
        return truncate(path, 1);
    if (strcmp(call, "unlink") == 0)
        return unlink(path);
    if (strcmp(call, "mkdir") == 0)
        return mkdir(path, 0755);
    if (strcmp(call, "rmdir") == 0)
        return rmdir(path);
    if (strcmp(call, "mkfifo") == 0)
        return mkfifo(path, 0644);
    if (strcmp(call, "bind") == 0)
        return bind_to(path);
    if (strcmp(call, "chmod") == 0)
        return chmod(path, 0700);
    if (strcmp(call, "fchmod") == 0)
        return fchmod(open(path, O_RDONLY), 0700);
    if (strcmp(call, "chown") == 0)
        return chown(path, OTHER_USER, OTHER_USER);
    if (strcmp(call, "utimes") == 0)
        return utimensat(AT_FDCWD, path, (struct timespec[]){{1, 0}, {1, 0}}, 0);
    if (strcmp(call, "setxattr") == 0)
        return setxattr(path, "trusted.new", "x", 1, 0);
    if (strcmp(call, "removexattr") == 0)
        return removexattr(path, "trusted.old");
    if (strcmp(call, "setacl") == 0)
        return set_acl(path);
    return open_as(call, path);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        errx(BAD_USAGE, "too few arguments");

    int result = argc > 3 ? call_on_two(argv[1], argv[2], argv[3]) : call_on_one(argv[1], argv[2]);

    return result < 0 ? errno : 0;
}
