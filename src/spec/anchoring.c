#include "spec/anchoring.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "spec/hashes.h"

#define SYMLINKS_MAX 40

/* `inner` is the path from the root of the file system, and `path` what events call it. */
static void add_place(struct anchoring *anchors, __u32 device, const char *inner, const char *path,
                      unsigned flags)
{
    __u32 slot;
    __u64 hash = hash_inner_path(device, inner, &slot);
    struct anchor *known = anchors_find(anchors->spec, (int64_t)hash);

    if (known)
        known->flags |= flags;
    else
        *ARRAY_PUSH(anchors->spec->anchors, anchors->spec->anchor_count) =
            (struct anchor){(int64_t)hash, (int64_t)slot, flags, xstrdup(path)};
}

const struct mount *anchoring_add(struct anchoring *anchors, const char *path, unsigned flags)
{
    const struct mount *mount = mounts_find(anchors->mounts, path);

    if (!mount) {
        if (anchors->result == 0)
            anchors->result =
                error_set(anchors->error, ENOENT,
                          "the mount of %s is not visible from here, as in a chroot", path);
        return NULL;
    }

    AUTO_FREE char *inner = mount_inner_path(mount, path);

    add_place(anchors, mount->device, inner, path, flags);
    return mount;
}

void anchoring_add_way(struct anchoring *anchors, const char *path, unsigned flags, unsigned above)
{
    const struct mount *mount = anchoring_add(anchors, path, flags);

    if (mount && same_string(mount->point, path)) {
        AUTO_FREE char *source = xstrdup(mount->root);

        for (char *slash; (slash = strrchr(source, '/')) && slash > source;) {
            *slash = '\0';
            add_place(anchors, mount->device, source, source, above);
        }
    }

    AUTO_FREE char *parent = path_parent(path);

    if (!same_string(parent, "/"))
        anchoring_add_way(anchors, parent, above, above);
}

char *anchoring_resolve(struct anchoring *anchors, const char *path, unsigned flags)
{
    AUTO_FREE char *todo = xstrdup(path);
    AUTO_FREE char *done = xstrdup("/");
    char target[PATH_MAX];
    int links = 0;

    for (const char *rest = todo; *(rest += strspn(rest, "/"));) {
        AUTO_FREE char *name = xstrndup(rest, strcspn(rest, "/"));
        AUTO_FREE char *directory = done;

        rest += strlen(name);
        done = same_string(name, "..") ? path_parent(directory)
                                       : path_join(directory, same_string(name, ".") ? "" : name);

        ssize_t length = readlink(done, target, sizeof(target) - 1);

        if (length < 0 && (errno == EINVAL || errno == ENOENT || errno == ENOTDIR ||
                           (errno == EACCES && anchors->is_blind)))
            continue;
        if (length < 0) {
            anchors->result = error_errno(anchors->error, "cannot look at %s", done);
            return NULL;
        }
        target[length] = '\0';
        /* The link must stay, and someone outside may yet put a real file in its place. */
        if (flags & LG_ANCHOR_PATH) {
            AUTO_FREE char *spelt = path_join(done, strstr(rest, "/.") ? "" : rest);

            anchoring_add_way(anchors, spelt, flags, LG_ANCHOR_ABOVE_PATH);
        }
        if (++links == SYMLINKS_MAX) {
            anchors->result = error_set(anchors->error, ELOOP, "its symlinks make a loop");
            return NULL;
        }
        replace_string(&todo, xasprintf("%s/%s", target, rest));
        replace_string(&done, xstrdup(*target == '/' ? "/" : directory));
        rest = todo;
    }
    return TAKE(done);
}

struct anchor *anchors_find(const struct spec *spec, int64_t hash)
{
    for (size_t i = 0; i < spec->anchor_count; i++)
        if (spec->anchors[i].hash == hash)
            return &spec->anchors[i];
    return NULL;
}

void anchoring_add_mounts_below(struct anchoring *anchors, const char *path, unsigned flags,
                                const struct strlist *spared)
{
    array_for_each(mount, anchors->mounts->items, anchors->mounts->count) {
        const char *point = mount->point;
        bool covered = path_within(point, path) && !same_string(point, path);

        strlist_for_each(root, spared)
            covered &= !path_within(point, root) || path_within(path, root);
        if (covered)
            anchoring_add(anchors, point, flags);
    }
}

int anchoring_still_holds(const struct anchoring *now, const struct spec *spec, unsigned ignored)
{
    if (now->result < 0)
        return now->result == -ELOOP ? false : now->result;
    array_for_each(wanted, now->spec->anchors, now->spec->anchor_count) {
        const struct anchor *held = anchors_find(spec, wanted->hash);
        int64_t flags = wanted->flags & ~(int64_t)ignored;

        if (flags && (!held || (held->flags & flags) != flags))
            return false;
    }
    return true;
}
