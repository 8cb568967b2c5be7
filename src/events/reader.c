#include "events/reader.h"

#include <fcntl.h>
#include <string.h>

#include "base/alloc.h"
#include "events/acl.h"
#include "events/unlogged.h"

#define CHUNK 65536
/* Only a rule's `because` can make a line longer than a chunk. A line past this is damage. */
#define LINE_BYTES_MAX (8 << 20)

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
static bool read_lines(struct log_reader *reader, int fd, uint64_t *offset)
{
    /* Someone has emptied the file. */
    if ((uint64_t)lseek(fd, 0, SEEK_END) < *offset)
        *offset = 0;

    for (size_t size = CHUNK;; size *= 2) {
        AUTO_FREE char *chunk = xreallocarray(NULL, size, 1);
        ssize_t count = pread(fd, chunk, size, (off_t)*offset);
        const char *last = count > 0 ? memrchr(chunk, '\n', count) : NULL;

        if (!last && count != (ssize_t)size)
            return false;
        if (!last && size < LINE_BYTES_MAX)
            continue;

        size_t length = last ? (size_t)(last + 1 - chunk) : size;

        text_add_bytes(&reader->lines, chunk, length);
        *offset += length;
        return true;
    }
}

/* Reads on in the current file, or else moves to the one after it. False if neither gives more. */
static bool advance(struct log_reader *reader)
{
    uint64_t newer = 0;
    int others = 0;

    for (int generation = 0; generation < LOG_GENERATIONS; generation++) {
        AUTO_CLOSE int fd = log_open(reader->name, generation, O_RDONLY, &(struct error){0});

        if (fd < 0 || (reader->member && acl_reader(fd) != reader->member))
            continue;
        if (log_identity(fd) != reader->position.file) {
            newer = log_identity(fd);
            others++;
            continue;
        }
        if (read_lines(reader, fd, &reader->position.offset))
            return true;
        break;
    }
    if (others == LOG_GENERATIONS && reader->position.file)
        notice("some events of %s were rotated out of its log before they were read", reader->name);
    if (newer)
        reader->position = (struct log_position){newer, 0};
    return newer != 0;
}

static bool read_unlogged(struct log_reader *reader)
{
    AUTO_CLOSE int fd = reader->cgroup ? unlogged_open(reader->cgroup) : -1;

    return fd >= 0 && read_lines(reader, fd, &reader->unlogged_offset);
}

const char *log_reader_next(struct log_reader *reader)
{
    while (reader->next >= reader->lines.length) {
        text_free(&reader->lines);
        reader->next = 0;
        if (!advance(reader) && !read_unlogged(reader))
            return NULL;
    }

    char *line = reader->lines.data + reader->next;
    char *end = memchr(line, '\n', reader->lines.length - reader->next);

    reader->next = end ? (size_t)(end + 1 - reader->lines.data) : reader->lines.length;
    if (end)
        *end = '\0';
    return line;
}
