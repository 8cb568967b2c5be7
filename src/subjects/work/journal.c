#include "subjects/work/journal.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"

#define JOURNAL_BYTES_MAX (1U << 30)

/* The path and the note follow, each with its NUL. Both of our processors are little-endian. */
struct stored_record {
    uint8_t type;
    uint8_t flags;
    uint16_t unused;
    uint32_t text_bytes;
    int64_t time;
    struct version version;
};

_Static_assert(sizeof(struct stored_record) == 64, "format 1 of the store");

void journal_encode(struct text *bytes, const struct record *record)
{
    const char *path = record->path ?: "", *note = record->note ?: "";
    size_t path_bytes = strlen(path) + 1, note_bytes = strlen(note) + 1;
    struct stored_record stored = {record->type, record->flags,  0, path_bytes + note_bytes,
                                   record->time, record->version};

    text_add_bytes(bytes, &stored, sizeof(stored));
    text_add_bytes(bytes, path, path_bytes);
    text_add_bytes(bytes, note, note_bytes);
}

/* Returns its length, or 0. */
static size_t decode(const char *bytes, size_t count, struct record *record)
{
    struct stored_record stored;

    if (count < sizeof(stored))
        return 0;
    memcpy(&stored, bytes, sizeof(stored));

    const char *text = bytes + sizeof(stored);

    if (!stored.text_bytes || stored.text_bytes > count - sizeof(stored) ||
        text[stored.text_bytes - 1] || strlen(text) + 1 == stored.text_bytes)
        return 0;
    *record = (struct record){stored.type,    stored.flags, stored.time,
                              stored.version, text,         text + strlen(text) + 1};
    return sizeof(stored) + stored.text_bytes;
}

int journal_read(const char *file, struct journal *journal)
{
    struct text *bytes = &journal->bytes;
    int r = file_read(file, JOURNAL_BYTES_MAX, bytes);
    struct record record;
    size_t at = 0;

    for (size_t length; r == 0 && (length = decode(bytes->data + at, bytes->length - at, &record));
         at += length)
        *ARRAY_PUSH(journal->records, journal->count) = record;
    bytes->length = at;
    return r == 0 && (!journal->count || journal->records->type != RECORD_HEAD) ? -EBADMSG : r;
}

void journal_free(struct journal *journal)
{
    free(journal->records);
    text_free(&journal->bytes);
    *journal = (struct journal){0};
}

int journal_append(int file, const struct text *bytes)
{
    off_t size = lseek(file, 0, SEEK_END);
    int r = size < 0 ? -errno : file_write_all(file, bytes->data, bytes->length);

    return r < 0 && size >= 0 && ftruncate(file, size) < 0 ? -errno : r;
}

int journal_replace(const char *file, const struct text *bytes)
{
    AUTO_FREE char *directory = path_parent(file);
    AUTO_FREE char *draft = xasprintf("%s/.draft-%d", directory, getpid());
    AUTO_CLOSE int fd = open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    int r = fd < 0 ? -errno : file_write_all(fd, bytes->data, bytes->length);

    if (r == 0 && rename(draft, file) < 0)
        r = -errno;
    if (r < 0)
        unlink(draft);
    return r;
}

static int by_path_and_order(const void *a, const void *b)
{
    const struct record *one = *(const struct record *const *)a;
    const struct record *other = *(const struct record *const *)b;

    return strcmp(one->path, other->path) ?: (one > other) - (one < other);
}

void journal_sort(const struct journal *journal, struct histories *histories)
{
    const struct record **sorted = histories->sorted = xcalloc(journal->count + 1, sizeof(*sorted));
    size_t count = 0;

    array_for_each(record, journal->records, journal->count)
        if (record->type == RECORD_VERSION || record->type == RECORD_CHANGED ||
            record->type == RECORD_GONE)
            sorted[count++] = record;
    qsort(sorted, count, sizeof(*sorted), by_path_and_order);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || !same_string(sorted[i]->path, sorted[i - 1]->path))
            ARRAY_PUSH(histories->items, histories->count)->records = &sorted[i];
        histories->items[histories->count - 1].count++;
    }
}

void histories_free(struct histories *histories)
{
    free(histories->sorted);
    free(histories->items);
}

const struct record *history_owned(const struct history *history, bool *is_replaced)
{
    *is_replaced = false;
    for (size_t i = history->count; i-- > 0;) {
        const struct record *record = history->records[i];

        if (record->type == RECORD_GONE)
            break;
        if (record->type == RECORD_VERSION && !(record->flags & RECORD_BY_JOB))
            return record;
        *is_replaced |= record->type == RECORD_CHANGED;
    }
    return NULL;
}
