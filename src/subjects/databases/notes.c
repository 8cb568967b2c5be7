#include "subjects/databases/notes.h"

#include <fcntl.h>
#include <string.h>

#include "base/file.h"
#include "spec/hashes.h"
#include "subjects/work/work.h"

#define NOTE_BYTES_MAX (16 << 20)

void items_free(struct items *items)
{
    free(items->hashes);
    *items = (struct items){0};
}

static int compare(const void *one, const void *other)
{
    __u64 a = *(const __u64 *)one, b = *(const __u64 *)other;

    return (a > b) - (a < b);
}

void items_merge(struct items *items, const struct items *more)
{
    size_t total = items->count + more->count;

    if (!more->count)
        return;
    items->hashes = xreallocarray(items->hashes, total, sizeof(__u64));
    memcpy(items->hashes + items->count, more->hashes, more->count * sizeof(__u64));
    qsort(items->hashes, total, sizeof(__u64), compare);
    items->count = 1;
    for (size_t i = 1; i < total; i++)
        if (items->hashes[i] != items->hashes[items->count - 1])
            items->hashes[items->count++] = items->hashes[i];
}

void items_hash(struct items *items, const struct strlist *texts)
{
    AUTO_ITEMS struct items more = {xcalloc(texts->count + 1, sizeof(__u64)), 0};

    strlist_for_each(text, texts)
        more.hashes[more.count++] = hash_whole_name(text);
    items_merge(items, &more);
}

bool items_have(const struct items *items, __u64 hash)
{
    return items->count && bsearch(&hash, items->hashes, items->count, sizeof(hash), compare);
}

bool items_include(const struct items *items, const struct items *part)
{
    array_for_each(hash, part->hashes, part->count)
        if (!items_have(items, *hash))
            return false;
    return true;
}

static char *path_of(const struct spec *spec, __u64 key, const char *kind, bool makes)
{
    AUTO_FREE char *directory = work_directory_for(spec, "databases", makes);

    return directory ? xasprintf("%s/%016llx.%s", directory, key, kind) : NULL;
}

bool notes_read(const struct spec *spec, __u64 key, const char *kind, struct items *items)
{
    AUTO_FREE char *path = path_of(spec, key, kind, false);
    AUTO_TEXT struct text bytes = {0};

    if (!path || file_read(path, NOTE_BYTES_MAX, &bytes) < 0)
        return false;
    items_merge(items, &(struct items){(void *)bytes.data, bytes.length / sizeof(__u64)});
    return true;
}

void notes_write(const struct spec *spec, __u64 key, const char *kind, const struct items *items)
{
    AUTO_FREE char *path = path_of(spec, key, kind, true);

    if (!path)
        return;

    AUTO_FREE char *draft = xasprintf("%s.XXXXXX", path);
    AUTO_CLOSE int file = mkostemp(draft, O_CLOEXEC);

    if (file >= 0 && (file_write_all(file, items->hashes, items->count * sizeof(__u64)) < 0 ||
                      rename(draft, path) < 0))
        unlink(draft);
}

void notes_forget(const struct spec *spec, __u64 key)
{
    static const char *const kinds[] = {NOTE_CREATED, NOTE_LEFT};

    array_for_each(kind, kinds, ARRAY_SIZE(kinds)) {
        AUTO_FREE char *path = path_of(spec, key, *kind, false);

        if (path && access(path, F_OK) == 0)
            unlink(path);
    }
}
