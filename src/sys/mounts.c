#include "sys/mounts.h"

#include <string.h>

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

/*
 * NFS gives "/" for the root of every mount, but its source, SERVER:/PATH, says what is mounted.
 * `rest` ends in " - TYPE SOURCE OPTIONS". bpf/lib/file_system.h must agree.
 */
static char *root_of(const char *field, char *rest)
{
    char *words = rest ? strstr(rest, " - nfs") : NULL;

    if (!words || (!starts_with(words, " - nfs ") && !starts_with(words, " - nfs4 ")))
        return unescape(field);
    words = strchr(words + strlen(" - "), ' ') + 1;

    AUTO_FREE char *source = unescape(strsep(&words, " "));
    char *root = xstrdup("/");

    for (char *names = strchr(source, '/'), *name; (name = strsep(&names, "/"));)
        replace_string(&root, path_join(root, name));
    return root;
}

/* Not getmntent(): the table that it reads lacks each mount's root and parent. */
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
        .parent = strtoull(fields[PARENT], NULL, 10),
        .device = major << MINOR_BITS | strtoul(minor + (*minor == ':'), NULL, 10),
        .root = root_of(fields[ROOT], line),
        .point = unescape(fields[POINT]),
    };
}

void mounts_parse(struct mounts *mounts, const char *mountinfo)
{
    AUTO_FREE char *lines = xstrdup(mountinfo);

    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        add_line(mounts, line);
}

int mounts_read(struct mounts *mounts, struct error *error)
{
    AUTO_TEXT struct text content = {0};
    int r = file_read(MOUNTINFO, SIZE_MAX, &content);

    if (r < 0)
        return error_set(error, r, "cannot read %s: %s", MOUNTINFO, strerror(-r));
    mounts_parse(mounts, text_string(&content));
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

static bool has_visible_parent(const struct mounts *mounts, const struct mount *mount)
{
    for (size_t i = 0; i < mounts->count; i++)
        if (mounts->items[i].id == mount->parent && &mounts->items[i] != mount)
            return true;
    return false;
}

/* A walk starts below anything that was mounted on "/" later. */
static bool is_entered_from(const struct mounts *mounts, const struct mount *mount,
                            const struct mount *from)
{
    if (!from)
        return !has_visible_parent(mounts, mount);
    return mount->parent == from->id && !same_string(mount->point, "/");
}

/* Of two mounts on the way, the one with the shorter path hides the other. */
static const struct mount *next_mount(const struct mounts *mounts, const struct mount *from,
                                      const char *path)
{
    const struct mount *next = NULL;

    array_for_each(mount, mounts->items, mounts->count)
        if (path_within(path, mount->point) && is_entered_from(mounts, mount, from) &&
            (!next || strlen(mount->point) < strlen(next->point)))
            next = mount;
    return next;
}

/* Asks no file system, as even root may be refused by NFS or FUSE. */
const struct mount *mounts_find(const struct mounts *mounts, const char *path)
{
    const struct mount *found = NULL;

    for (size_t depth = 0; depth < mounts->count; depth++) {
        const struct mount *next = next_mount(mounts, found, path);

        if (!next)
            break;
        found = next;
    }
    return found;
}

char *mount_inner_path(const struct mount *mount, const char *path)
{
    return path_join(mount->root, path + strlen(mount->point));
}
