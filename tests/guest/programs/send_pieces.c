/*
 * send_pieces TARGET CALL SIZE [WORD]: copies its input to a Unix socket or a file, SIZE bytes with
 * each CALL. Then reads until WORD comes back. Exits with the errno of the first call that fails.
 */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/un.h>
#include <unistd.h>

enum {
    FAILED = 99,
    INPUT_MAX = 1 << 20,
};

/* "@NAME" is an abstract socket. */
static int open_target(const char *path)
{
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    struct stat status;

    if (stat(path, &status) == 0 && !S_ISSOCK(status.st_mode))
        return open(path, O_WRONLY);

    int fd = socket(AF_UNIX, SOCK_STREAM, 0);
    int length = snprintf(address.sun_path, sizeof(address.sun_path), "%s", path);

    if (*path == '@')
        address.sun_path[0] = '\0';
    return connect(fd, (struct sockaddr *)&address, sizeof(sa_family_t) + length) < 0 ? -1 : fd;
}

static ssize_t send_piece(int fd, const char *call, char *input, off_t start, size_t size)
{
    char *bytes = input + start;
    struct iovec parts[] = {{bytes, 0}, {bytes, size / 2}, {bytes + size / 2, size - size / 2}};

    if (strcmp(call, "send") == 0)
        return send(fd, bytes, size, 0);
    if (strcmp(call, "sendmsg") == 0)
        return sendmsg(fd, &(struct msghdr){.msg_iov = parts, .msg_iovlen = 3}, 0);
    if (strcmp(call, "writev") == 0)
        return writev(fd, parts, 3);
    if (strcmp(call, "pwrite") == 0)
        return pwrite(fd, bytes, size, 0);
    if (strcmp(call, "sendfile") == 0)
        return sendfile(fd, STDIN_FILENO, &start, size);
    return write(fd, bytes, size);
}

static void await_word(int fd, const char *word)
{
    static char answer[INPUT_MAX];

    for (size_t length = 0; !memmem(answer, length, word, strlen(word));) {
        ssize_t count = read(fd, answer + length, sizeof(answer) - length);

        if (count <= 0)
            errx(FAILED, "no %s in the answer", word);
        length += count;
    }
}

int main(int argc, char **argv)
{
    static char input[INPUT_MAX];

    if (argc < 4)
        errx(FAILED, "too few arguments");

    ssize_t length = read(STDIN_FILENO, input, sizeof(input));
    ssize_t size = strtol(argv[3], NULL, 10);
    int fd = open_target(argv[1]);

    if (fd < 0)
        return errno;
    for (ssize_t at = 0; at < length; at += size)
        if (send_piece(fd, argv[2], input, at, size < length - at ? size : length - at) < 0)
            return errno;
    if (argc > 4)
        await_word(fd, argv[4]);
    return 0;
}
