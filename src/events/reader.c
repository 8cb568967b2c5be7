#include "events/reader.h"

#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"

/* Far longer than any event, whose every part has a limit. */
#define CHUNK 65536

struct log_reader log_reader_at(const char *name, struct log_position position)
{
    return (struct log_reader){.name = xstrdup(name), .position = position};
}

void log_reader_free(struct log_reader *reader)
{
    free(reader->name);
    text_free(&reader->lines);
}

/* A line that is still being written, or will be taken back, stays in the file. */
static bool read_lines(struct log_reader *reader, int fd)
{
    char chunk[CHUNK];

    /* Someone has emptied the file. */
    if ((uint64_t)lseek(fd, 0, SEEK_END) < reader->position.offset)
        reader->position.offset = 0;

    ssize_t count = pread(fd, chunk, sizeof(chunk), (off_t)reader->position.offset);
    const char *last = count > 0 ? memrchr(chunk, '\n', count) : NULL;

    if (!last && count != sizeof(chunk))
        return false;

    size_t length = last ? (size_t)(last + 1 - chunk) : sizeof(chunk);

    text_add_bytes(&reader->lines, chunk, length);
    reader->position.offset += length;
    return true;
}

/* Reads on in the current file, or else moves to the one after it. False if neither gives more. */
static bool advance(struct log_reader *reader)
{
    uint64_t newer = 0;

    for (int generation = 0; generation < LOG_GENERATIONS; generation++) {
        AUTO_CLOSE int fd = log_open(reader->name, generation, O_RDONLY, &(struct error){0});

        if (fd < 0)
            continue;
        if (log_identity(fd) != reader->position.file) {
            newer = log_identity(fd);
            continue;
        }
        if (read_lines(reader, fd))
            return true;
        break;
    }
    if (newer)
        reader->position = (struct log_position){newer, 0};
    return newer != 0;
}

const char *log_reader_next(struct log_reader *reader)
{
    while (reader->next >= reader->lines.length) {
        text_free(&reader->lines);
        reader->next = 0;
        if (!advance(reader))
            return NULL;
    }

    char *line = reader->lines.data + reader->next;
    char *end = memchr(line, '\n', reader->lines.length - reader->next);

    reader->next = end ? (size_t)(end + 1 - reader->lines.data) : reader->lines.length;
    if (end)
        *end = '\0';
    return line;
}
