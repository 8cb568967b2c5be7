#include "policy/file.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <poll.h>
#include <string.h>
#include <sys/param.h>

#include "base/clock.h"
#include "base/file.h"
#include "formats/document.h"

#define PATIENCE_MS 2000

bool policy_file_is_descriptor(const char *path)
{
    return word_matches(path, "/dev/stdin /dev/fd/* /proc/*/fd/*", FNM_PATHNAME);
}

/* It polls first, since a FIFO that has had no writer yet would read as an empty policy. */
static int read_in_time(int fd, struct text *content)
{
    int64_t deadline = clock_ms() + PATIENCE_MS;
    struct pollfd input = {.fd = fd, .events = POLLIN};
    int r = -EAGAIN;

    while (r == -EAGAIN && clock_ms() < deadline)
        if (poll(&input, 1, (int)MAX(deadline - clock_ms(), 0)) > 0)
            r = file_read_fd(fd, DOCUMENT_BYTES_MAX, content);
    return r;
}

int policy_file_read(const char *path, bool waits, struct stat *status, struct text *content,
                     struct error *error)
{
    if (stat(path, status) < 0)
        return error_set(error, errno, "%m");
    if (S_ISSOCK(status->st_mode))
        return error_set(error, ENXIO, "it is a socket, not a file");

    bool is_regular = S_ISREG(status->st_mode);
    /* Opening a FIFO would wait for a writer, even if the last one has left all that it had. */
    AUTO_CLOSE int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY | (is_regular ? 0 : O_NONBLOCK));

    if (fd < 0 || (waits && fcntl(fd, F_SETFL, 0) < 0))
        return error_set(error, errno, "%m");

    int r = waits || is_regular ? file_read_fd(fd, DOCUMENT_BYTES_MAX, content)
                                : read_in_time(fd, content);

    if (r == -EAGAIN)
        return error_set(error, r,
                         "it is a %s, and did not come to its end in %d seconds.\n  Use a regular "
                         "file, or --policy <(COMMAND).",
                         S_ISFIFO(status->st_mode) ? "FIFO" : "device", PATIENCE_MS / 1000);
    return r < 0 ? error_set(error, r, "%s", strerror(-r)) : 0;
}
