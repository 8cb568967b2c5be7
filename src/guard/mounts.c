#include "guard/mounts.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"

#define MOUNTINFO "/proc/self/mountinfo"
#define MINOR_BITS 20

/* The kernel writes space, tab, newline and backslash as \ooo. */
static char *unescape(const char *field)
{
    AUTO_TEXT struct text text = {0};

    for (; *field; field++) {
        char byte = *field;

        if (byte == '\\' && strspn(field + 1, "01234567") >= 3) {
            byte = (char)((field[1] - '0') << 6 | (field[2] - '0') << 3 | (field[3] - '0'));
            field += 3;
        }
        text_add_bytes(&text, &byte, 1);
    }
    return text_take(&text);
}

static void add_line(struct mounts *mounts, char *line)
{
    enum {
        ID,
        PARENT,
        DEVICE,
        ROOT,
        POINT,
        FIELDS
    };
    char *fields[FIELDS], *minor;

    for (int i = 0; i < FIELDS; i++) {
        fields[i] = strsep(&line, " ");
        if (!fields[i])
            return;
    }

    uint32_t major = strtoul(fields[DEVICE], &minor, 10);

    *ARRAY_PUSH(mounts->items, mounts->count) = (struct mount){
        .id = strtoull(fields[ID], NULL, 10),
        .device = major << MINOR_BITS | strtoul(minor + (*minor == ':'), NULL, 10),
        .root = unescape(fields[ROOT]),
        .point = unescape(fields[POINT]),
    };
}

int mounts_read(struct mounts *mounts, struct error *error)
{
    AUTO_TEXT struct text content = {0};
    int r = file_read(MOUNTINFO, SIZE_MAX, &content);

    if (r < 0)
        return error_set(error, r, "cannot read %s: %s", MOUNTINFO, strerror(-r));
    for (char *rest = content.data, *line; (line = strsep(&rest, "\n"));)
        add_line(mounts, line);
    return 0;
}

void mounts_free(struct mounts *mounts)
{
    for (size_t i = 0; i < mounts->count; i++) {
        free(mounts->items[i].root);
        free(mounts->items[i].point);
    }
    free(mounts->items);
}

const struct mount *mounts_find(const struct mounts *mounts, const char *path)
{
    AUTO_FREE char *existing = xstrdup(path);
    struct statx status;

    while (statx(AT_FDCWD, existing, AT_SYMLINK_NOFOLLOW | AT_NO_AUTOMOUNT | AT_STATX_DONT_SYNC,
                 STATX_MNT_ID, &status) < 0) {
        AUTO_FREE char *missing = existing;

        existing = path_parent(missing);
        if (same_string(missing, "/"))
            return NULL;
    }
    for (size_t i = 0; i < mounts->count; i++)
        if (mounts->items[i].id == status.stx_mnt_id && path_within(path, mounts->items[i].point))
            return &mounts->items[i];
    return NULL;
}

char *mount_inner_path(const struct mount *mount, const char *path)
{
    return path_join(mount->root, path + strlen(mount->point));
}
