#include "sys/temp.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include "base/alloc.h"
#include "base/file.h"

/* A socket's whole path has 107 bytes, and tests fill most of them. */
#define SHORT_PATH 24
#define OPEN_LEVELS 64

char *temp_choose(void)
{
    const char *base = getenv("TMPDIR");
    struct stat own, shared;
    uint32_t serial = getpid();

    if (!base || *base != '/' || stat(base, &own) < 0 || !S_ISDIR(own.st_mode) ||
        (strlen(base) > SHORT_PATH && stat("/tmp", &shared) == 0 && shared.st_dev == own.st_dev))
        base = "/tmp";
    if (getrandom(&serial, sizeof(serial), GRND_INSECURE) < 0)
        errno = 0;

    AUTO_FREE char *name = xasprintf("lg%07x", serial >> 4);

    return path_join(base, name);
}

int temp_create(const char *path, const struct user *owner, struct error *error)
{
    int r = user_borrow(owner, error);

    if (r == 0 && (mkdir(path, 0700) < 0 || chmod(path, 0700) < 0))
        r = error_set(error, errno,
                      "cannot create the job's temporary directory %s: %s.\n  Set TMPDIR, or put "
                      "`temp: shared` in the policy.",
                      path, strerror(errno));
    user_return(owner);
    return r;
}

/* Not nftw(): it knows a mount only by its device, and so walks into a bind mount. */
struct sweep {
    int top;
    uint64_t *bytes;
    unsigned lifted; /* directories that were too deep, and were moved to the top */
    int failure;
};

/* Tests take rights away from their directories, and Go's module cache has none to write. */
static int enter(int parent, const char *name)
{
    struct open_how how = {O_PATH | O_DIRECTORY | O_CLOEXEC, 0,
                           RESOLVE_NO_XDEV | RESOLVE_NO_SYMLINKS};
    AUTO_CLOSE int place = (int)syscall(SYS_openat2, parent, name, &how, sizeof(how));
    AUTO_FREE char *link = xasprintf("/proc/self/fd/%d", place);

    if (place < 0)
        return -1;
    chmod(link, 0700);
    return openat(place, ".", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
}

static void remove_entry(struct sweep *sweep, int parent, const char *name, int depth);

static void empty(struct sweep *sweep, int fd, int depth)
{
    AUTO_CLOSEDIR DIR *directory = must_exist(fdopendir(fd));

    for (unsigned lifted = ~sweep->lifted; lifted != sweep->lifted; rewinddir(directory)) {
        lifted = sweep->lifted;
        for (struct dirent *entry; (entry = readdir(directory));)
            if (!same_string(entry->d_name, ".") && !same_string(entry->d_name, ".."))
                remove_entry(sweep, fd, entry->d_name, depth + 1);
    }
}

static int remove_directory(struct sweep *sweep, int parent, const char *name, int depth)
{
    AUTO_CLOSE int fd = enter(parent, name);
    AUTO_FREE char *lifted = depth > OPEN_LEVELS ? xasprintf(".lifted-%u", sweep->lifted) : NULL;

    if (fd >= 0 && lifted && renameat(parent, name, sweep->top, lifted) == 0) {
        sweep->lifted++;
        return 0;
    }
    if (depth == 0)
        sweep->top = fd;
    if (fd >= 0 && !lifted)
        empty(sweep, take_fd(&fd), depth);
    return unlinkat(parent, name, AT_REMOVEDIR);
}

static void remove_entry(struct sweep *sweep, int parent, const char *name, int depth)
{
    struct stat status;
    int r = fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT);

    if (r == 0)
        r = S_ISDIR(status.st_mode) ? remove_directory(sweep, parent, name, depth)
                                    : unlinkat(parent, name, 0);
    if (r == 0)
        *sweep->bytes += status.st_blocks * 512;
    else if (errno != ENOENT && !sweep->failure)
        sweep->failure = errno;
}

int temp_remove(const char *path, uint64_t *bytes, struct error *error)
{
    AUTO_FREE char *base = path_parent(path);
    AUTO_CLOSE int parent = open(base, O_PATH | O_DIRECTORY | O_CLOEXEC);
    struct sweep sweep = {.bytes = bytes, .failure = parent < 0 && errno != ENOENT ? errno : 0};

    if (parent >= 0)
        remove_entry(&sweep, parent, strrchr(path, '/') + 1, 0);
    if (!sweep.failure)
        return 0;
    return error_set(
        error, sweep.failure, "cannot remove all of the job's temporary directory %s: %s", path,
        sweep.failure == EBUSY ? "something is mounted in it" : strerror(sweep.failure));
}
