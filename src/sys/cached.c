#include "sys/cached.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>

#include "base/cleanup.h"

/* With O_PATH the file system is not asked to open it, or to revalidate the root of a mount. */
static int open_cached(const char *path)
{
    struct open_how how = {.flags = O_PATH | O_NOFOLLOW | O_CLOEXEC,
                           .resolve = RESOLVE_CACHED | RESOLVE_NO_MAGICLINKS};

    return (int)syscall(SYS_openat2, AT_FDCWD, path, &how, sizeof(how));
}

bool cached_exists(const char *path)
{
    AUTO_CLOSE int fd = open_cached(path);

    return fd >= 0;
}

struct statx cached_status(const char *path)
{
    AUTO_CLOSE int fd = open_cached(path);
    struct statx status;

    if (fd < 0 ||
        statx(fd, "", AT_EMPTY_PATH | AT_STATX_DONT_SYNC, STATX_TYPE | STATX_BTIME, &status) < 0)
        return (struct statx){0};
    return status;
}
