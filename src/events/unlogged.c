#include "events/unlogged.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "base/file.h"

#define UNLOGGED_BYTES (1 << 20)

static char *path_of(uint64_t cgroup)
{
    return xasprintf("/dev/shm/liveguard-unlogged-%" PRIu64, cgroup);
}

/* Anyone may make a file there. */
static int open_own(uint64_t cgroup, int flags)
{
    AUTO_FREE char *path = path_of(cgroup);
    AUTO_CLOSE int fd = open(path, flags | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC, 0600);
    struct stat status;

    if (fd < 0 || fstat(fd, &status) < 0 || status.st_mode != (S_IFREG | 0600) ||
        status.st_uid != 0 || status.st_nlink != 1)
        return -1;
    return take_fd(&fd);
}

void unlogged_add(uint64_t cgroup, json_object *event)
{
    AUTO_CLOSE int fd = open_own(cgroup, O_WRONLY | O_CREAT | O_APPEND);
    AUTO_TEXT struct text line = {0};

    json_set_bool(event, "unlogged", true);
    text_addf(&line, "%s\n", json_line(event));

    off_t size = lseek(fd, 0, SEEK_END);

    /* Half a line would spoil the next one. */
    if (size >= 0 && size < UNLOGGED_BYTES && file_write_all(fd, line.data, line.length) < 0 &&
        ftruncate(fd, size) < 0)
        unlogged_remove(cgroup);
}

int unlogged_open(uint64_t cgroup)
{
    return open_own(cgroup, O_RDONLY);
}

void unlogged_remove(uint64_t cgroup)
{
    AUTO_FREE char *path = path_of(cgroup);

    unlink(path);
}
