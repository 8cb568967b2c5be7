#include "spec/anchors.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "kernel/marks.h"
#include "spec/checkout.h"
#include "spec/spec.h"
#include "sys/mounts.h"

#define SYMLINKS_MAX 40

struct anchors {
    __u32 guard;
    struct mounts mounts;
    struct mark *marks;
    size_t count;
    json_object *paths; /* by hash */
    char *unplaced;     /* the first path for which no mount was found */
};

static void anchors_free(struct anchors *anchors)
{
    mounts_free(&anchors->mounts);
    free(anchors->marks);
    free(anchors->unplaced);
    json_cleanup(&anchors->paths);
}

static void add_place(struct anchors *anchors, __u32 device, const char *inner, const char *path,
                      unsigned flags)
{
    __u64 hash = lg_place_root(device), slot = lg_filter_root_slot(device);

    for (const char *name = inner + 1; *name; name += strspn(name, "/")) {
        size_t length = strcspn(name, "/");
        __u64 first_word = 0;

        memcpy(&first_word, name, length < sizeof(first_word) ? length : sizeof(first_word));
        hash = lg_place_child(hash, hash_name(name, length));
        slot = lg_filter_slot(first_word, length);
        name += length;
    }
    for (size_t i = 0; i < anchors->count; i++)
        if (anchors->marks[i].key.hash == hash) {
            anchors->marks[i].value |= flags;
            return;
        }

    AUTO_FREE char *key = xasprintf("%llx", hash);

    *ARRAY_PUSH(anchors->marks, anchors->count) =
        (struct mark){{anchors->guard, LG_MARK_ANCHOR, hash}, slot << LG_ANCHOR_SLOT_SHIFT | flags};
    json_set(anchors->paths, key, json_object_new_string(path));
}

static const struct mount *add(struct anchors *anchors, const char *path, unsigned flags)
{
    const struct mount *mount = mounts_find(&anchors->mounts, path);

    if (!mount) {
        if (!anchors->unplaced)
            anchors->unplaced = xstrdup(path);
        return NULL;
    }

    AUTO_FREE char *inner = mount_inner_path(mount, path);

    add_place(anchors, mount->device, inner, path, flags);
    return mount;
}

/* Moving any directory above an anchor would take the anchor's name away. */
static void add_way(struct anchors *anchors, const char *path, unsigned flags, unsigned above)
{
    const struct mount *mount = add(anchors, path, flags);

    if (mount && same_string(mount->point, path)) {
        AUTO_FREE char *source = xstrdup(mount->root);

        for (char *slash; (slash = strrchr(source, '/')) && slash > source;) {
            *slash = '\0';
            add_place(anchors, mount->device, source, source, above);
        }
    }

    AUTO_FREE char *parent = path_parent(path);

    if (!same_string(parent, "/"))
        add_way(anchors, parent, above, above);
}

static void add_mounts_below(struct anchors *anchors, const char *path, unsigned flags,
                             json_object *spared)
{
    for (size_t i = 0; i < anchors->mounts.count; i++) {
        const char *point = anchors->mounts.items[i].point;
        bool covered = path_within(point, path) && !same_string(point, path);

        json_for_each(item, spared) {
            const char *root = json_object_get_string(item);

            covered &= !path_within(point, root) || path_within(path, root);
        }
        if (covered)
            add(anchors, point, flags);
    }
}

/* Resolves the first symlink in `path`. If there is none, returns NULL and sets `plain`. */
static char *step_through_link(struct anchors *anchors, const char *path, unsigned flags,
                               char **plain)
{
    AUTO_FREE char *done = xstrdup("/");
    char target[PATH_MAX];

    for (const char *rest = path + strspn(path, "/"); *rest; rest += strspn(rest, "/")) {
        AUTO_FREE char *name = xstrndup(rest, strcspn(rest, "/"));
        AUTO_FREE char *directory = done;

        rest += strlen(name);
        done = same_string(name, "..") ? path_parent(directory)
                                       : path_join(directory, same_string(name, ".") ? "" : name);

        ssize_t length = readlink(done, target, sizeof(target) - 1);

        if (length < 0)
            continue;
        target[length] = '\0';
        /* The link must stay, and someone outside may yet put a real file in its place. */
        if (flags & LG_ANCHOR_PATH) {
            AUTO_FREE char *spelt = path_join(done, strstr(rest, "/.") ? "" : rest);

            add_way(anchors, spelt, flags, LG_ANCHOR_ABOVE_PATH);
        }
        return xasprintf("%s/%s/%s", *target == '/' ? "" : directory, target, rest);
    }
    *plain = TAKE(done);
    return NULL;
}

/* Like realpath(), but the end need not exist. NULL for a loop of symlinks. */
static char *resolve(struct anchors *anchors, const char *path, unsigned flags)
{
    AUTO_FREE char *current = xstrdup(path);
    char *plain = NULL;

    for (int links = 0; current && links < SYMLINKS_MAX; links++) {
        AUTO_FREE char *previous = current;

        current = step_through_link(anchors, previous, flags, &plain);
    }
    return plain;
}

static void add_protected_path(struct anchors *anchors, const char *path, json_object *own)
{
    AUTO_FREE char *real = resolve(anchors, path, LG_ANCHOR_PATH);

    if (!real)
        return;
    add_way(anchors, real, LG_ANCHOR_PATH, LG_ANCHOR_ABOVE_PATH);
    add_mounts_below(anchors, real, LG_ANCHOR_PATH, own);
}

static void add_checkout(struct anchors *anchors, const char *root, json_object *writable)
{
    AUTO_CHECKOUT struct checkout checkout = {0};

    checkout_survey(root, &checkout);
    add_mounts_below(anchors, root, LG_ANCHOR_WORK_TREE, NULL);
    strlist_for_each(tree, &checkout.trees)
        add_way(anchors, tree, LG_ANCHOR_WORK_TREE, LG_ANCHOR_ABOVE_CHECKOUT);
    strlist_for_each(data, &checkout.git_data) {
        add_way(anchors, data, LG_ANCHOR_GIT_DATA, LG_ANCHOR_ABOVE_CHECKOUT);
        add_mounts_below(anchors, data, LG_ANCHOR_GIT_DATA, NULL);
        json_for_each(name, writable) {
            AUTO_FREE char *path = path_join(data, json_object_get_string(name));

            add(anchors, path, LG_ANCHOR_GIT_OPEN);
        }
    }
}

/* Git data outside the root belongs to the checkout too, unless it is protected itself. */
static void add_own_checkout(struct anchors *anchors, const char *root)
{
    AUTO_CHECKOUT struct checkout checkout = {0};

    checkout_survey(root, &checkout);
    add(anchors, root, LG_ANCHOR_OWN);
    strlist_for_each(data, &checkout.git_data)
        if (!path_within(data, root))
            add(anchors, data, LG_ANCHOR_OWN);
}

static void add_all(struct anchors *anchors, json_object *record)
{
    json_object *own = json_get(record, "own_checkouts");

    if (spec_rule_on(record, LG_RULE_PATH))
        json_for_each(path, json_get(record, "paths"))
            add_protected_path(anchors, json_object_get_string(path), own);
    if (spec_rule_on(record, LG_RULE_CHECKOUT))
        json_for_each(root, json_get(record, "checkouts"))
            add_checkout(anchors, json_object_get_string(root), json_get(record, "git_writable"));
    json_for_each(root, own)
        add_own_checkout(anchors, json_object_get_string(root));
    json_for_each(socket, json_get(record, "deputy_sockets")) {
        const char *path = json_object_get_string(socket);
        AUTO_FREE char *real = *path == '/' ? resolve(anchors, path, LG_ANCHOR_DEPUTY) : NULL;

        if (real)
            add(anchors, real, LG_ANCHOR_DEPUTY);
    }
}

/* An automounted file system is listed only once something has looked into it. */
static void trigger_automounts(json_object *paths)
{
    json_for_each(path, paths) {
        AUTO_FREE char *inside = path_join(json_object_get_string(path), ".");
        struct stat status;

        stat(inside, &status);
    }
}

int anchors_install(const struct engine *engine, __u32 guard, json_object *record,
                    struct error *error)
{
    CLEANUP(anchors_free)
    struct anchors anchors = {.guard = guard, .paths = json_object_new_object()};

    trigger_automounts(json_get(record, "paths"));

    int r = mounts_read(&anchors.mounts, error);

    if (r < 0)
        return r;
    add_all(&anchors, record);
    if (anchors.unplaced)
        return error_set(error, ENOENT,
                         "cannot protect %s: its mount is not visible from here, as in a chroot",
                         anchors.unplaced);
    json_set(record, "anchors", TAKE(anchors.paths));
    return marks_set_anchors(engine, guard, anchors.marks, anchors.count, error);
}
