#include "spec/anchors.h"

#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "policy/paths.h"
#include "spec/checkout.h"
#include "spec/codec.h"
#include "spec/hashes.h"

#define SYMLINKS_MAX 40

/* The first byte of an item, before its path. */
enum item_kind {
    ITEM_PATH = 'p',
    ITEM_CHECKOUT = 'c',
    ITEM_OWN_CHECKOUT = 'o',
    ITEM_DEPUTY = 'd',
    ITEM_START = 's',
    ITEM_PROTECTED_START = 'S',
};

struct anchors {
    struct spec *spec;
    const struct mounts *mounts;
    struct error *error;
    int result; /* the first failure in the current item */
};

struct anchor *anchors_find(const struct spec *spec, int64_t hash)
{
    for (size_t i = 0; i < spec->anchor_count; i++)
        if (spec->anchors[i].hash == hash)
            return &spec->anchors[i];
    return NULL;
}

static void add_place(struct anchors *anchors, __u32 device, const char *inner, const char *path,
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

static const struct mount *add(struct anchors *anchors, const char *path, unsigned flags)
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
                             const struct strlist *spared)
{
    for (size_t i = 0; i < anchors->mounts->count; i++) {
        const char *point = anchors->mounts->items[i].point;
        bool covered = path_within(point, path) && !same_string(point, path);

        strlist_for_each(root, spared)
            covered &= !path_within(point, root) || path_within(path, root);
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

        if (length < 0 && (errno == EINVAL || errno == ENOENT || errno == ENOTDIR))
            continue;
        if (length < 0) {
            anchors->result = error_errno(anchors->error, "cannot look at %s", done);
            return NULL;
        }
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

/* An automounted file system is listed only once something has looked into it. */
static void trigger_automount(const char *path)
{
    AUTO_FREE char *inside = path_join(path, ".");
    struct stat status;

    stat(inside, &status);
}

/* Like realpath(), but the end need not exist. NULL after a failure. */
static char *resolve(struct anchors *anchors, const char *path, unsigned flags)
{
    AUTO_FREE char *current = xstrdup(path);
    char *plain = NULL;

    for (int links = 0; current && links < SYMLINKS_MAX; links++) {
        AUTO_FREE char *previous = current;

        current = step_through_link(anchors, previous, flags, &plain);
    }
    if (current)
        anchors->result = error_set(anchors->error, ELOOP, "its symlinks make a loop");
    return plain;
}

static void add_protected_path(struct anchors *anchors, const char *path)
{
    AUTO_FREE char *real = resolve(anchors, path, LG_ANCHOR_PATH);

    if (!real)
        return;
    add_way(anchors, real, LG_ANCHOR_PATH, LG_ANCHOR_ABOVE_PATH);
    add_mounts_below(anchors, real, LG_ANCHOR_PATH, &anchors->spec->own_checkouts);
}

static void add_deputy_socket(struct anchors *anchors, const char *path)
{
    AUTO_FREE char *real = resolve(anchors, path, LG_ANCHOR_DEPUTY);

    if (real)
        add(anchors, real, LG_ANCHOR_DEPUTY);
}

static void protect_checkout(struct anchors *anchors, const struct checkout *checkout)
{
    static const struct strlist none;

    strlist_for_each(tree, &checkout->trees) {
        add_way(anchors, tree, LG_ANCHOR_WORK_TREE, LG_ANCHOR_ABOVE_CHECKOUT);
        add_mounts_below(anchors, tree, LG_ANCHOR_WORK_TREE, &none);
    }
    strlist_for_each(data, &checkout->git_data) {
        add_way(anchors, data, LG_ANCHOR_GIT_DATA, LG_ANCHOR_ABOVE_CHECKOUT);
        add_mounts_below(anchors, data, LG_ANCHOR_GIT_DATA, &none);
        strlist_for_each(name, &anchors->spec->git_writable) {
            AUTO_FREE char *path = path_join(data, name);

            add(anchors, path, LG_ANCHOR_GIT_OPEN);
        }
    }
    for (size_t i = 0; i < checkout->fact_count; i++)
        spec_add_mark(anchors->spec, checkout->facts[i].kind, checkout->facts[i].hash,
                      checkout->facts[i].value);
}

static void add_checkout(struct anchors *anchors, const char *root, bool is_protected, bool is_own)
{
    AUTO_CHECKOUT struct checkout checkout = {0};

    anchors->result = checkout_survey(root, &checkout, anchors->error);
    if (anchors->result == 0 && is_protected && spec_rule_on(anchors->spec, LG_RULE_CHECKOUT))
        protect_checkout(anchors, &checkout);
    if (anchors->result < 0 || !is_own)
        return;
    add(anchors, root, LG_ANCHOR_OWN);
    /* Git data outside the root belongs to the checkout too, unless it is protected itself. */
    strlist_for_each(data, &checkout.own_data)
        if (!path_within(data, root))
            add(anchors, data, LG_ANCHOR_OWN);
}

static void add_start(struct anchors *anchors, const char *directory, bool is_protected)
{
    AUTO_FREE char *root = NULL;

    anchors->result = policy_checkout_root(directory, &root, anchors->error);
    if (!root)
        return;
    strlist_add_once(&anchors->spec->own_checkouts, root);
    if (is_protected)
        strlist_add_once(&anchors->spec->checkouts, root);
    add_checkout(anchors, root, is_protected, true);
}

static int add_item(struct anchors *anchors, enum item_kind kind, const char *path)
{
    anchors->result = 0;
    if (kind == ITEM_PATH)
        add_protected_path(anchors, path);
    else if (kind == ITEM_DEPUTY)
        add_deputy_socket(anchors, path);
    else if (kind == ITEM_CHECKOUT || kind == ITEM_OWN_CHECKOUT)
        add_checkout(anchors, path, kind == ITEM_CHECKOUT, kind == ITEM_OWN_CHECKOUT);
    else
        add_start(anchors, path, kind == ITEM_PROTECTED_START);
    if (anchors->result < 0)
        error_prefix(anchors->error, anchors->result, "cannot protect %s: ", path);
    return anchors->result;
}

static void queue(struct spec *spec, enum item_kind kind, const struct strlist *paths)
{
    strlist_for_each(path, paths)
        if (*path == '/')
            strlist_push(&spec->unresolved, xasprintf("%c%s", kind, path));
}

void anchors_reset(struct spec *spec)
{
    while (spec->anchor_count)
        free(spec->anchors[--spec->anchor_count].path);
    strlist_free(&spec->unresolved);
    queue(spec, ITEM_OWN_CHECKOUT, &spec->own_checkouts);
    queue(spec, ITEM_CHECKOUT, &spec->checkouts);
    queue(spec, ITEM_DEPUTY, &spec->deputy_sockets);
    if (spec_rule_on(spec, LG_RULE_PATH))
        queue(spec, ITEM_PATH, &spec->paths);
}

/* It goes first, since a protected path spares the mounts in the job's own checkout. */
void anchors_start_in(struct spec *spec, const char *directory, bool protects_checkout)
{
    AUTO_STRLIST struct strlist others = spec->unresolved;

    spec->unresolved = (struct strlist){0};
    strlist_push(
        &spec->unresolved,
        xasprintf("%c%s", protects_checkout ? ITEM_PROTECTED_START : ITEM_START, directory));
    strlist_add_all(&spec->unresolved, &others);
}

static int resolve_items(struct spec *spec, bool is_last, struct error *error)
{
    AUTO_MOUNTS struct mounts mounts = {0};
    struct anchors anchors = {spec, &mounts, error, 0};
    AUTO_STRLIST struct strlist items = spec->unresolved;

    spec->unresolved = (struct strlist){0};
    strlist_for_each(item, &items)
        trigger_automount(item + 1);

    int r = items.count ? mounts_read(&mounts, error) : 0;

    for (size_t i = 0; r == 0 && i < items.count; i++) {
        r = add_item(&anchors, *items.items[i], items.items[i] + 1);
        if (!is_last && (r == -EACCES || r == -EPERM)) {
            strlist_add(&spec->unresolved, items.items[i]);
            r = 0;
        }
    }
    return r;
}

int anchors_resolve_some(struct spec *spec, struct error *error)
{
    return resolve_items(spec, false, error);
}

int anchors_resolve_rest(struct spec *spec, struct error *error)
{
    return resolve_items(spec, true, error);
}

static int resolve_some(struct spec *spec, const void *context, struct error *error)
{
    (void)context;
    return anchors_resolve_some(spec, error);
}

int anchors_resolve_as(const struct user *user, struct spec *spec, struct error *error)
{
    return spec->unresolved.count ? spec_edit_as(user, resolve_some, NULL, spec, error) : 0;
}

int anchors_still_hold(const struct spec *spec, const struct mounts *mounts, const char *path,
                       bool is_checkout, struct error *error)
{
    AUTO_SPEC struct spec now = {0};
    struct anchors anchors = {&now, mounts, error, 0};
    AUTO_FREE char *dot_git = path_join(path, ".git");
    AUTO_FREE char *real = NULL;

    strlist_add_all(&now.own_checkouts, &spec->own_checkouts);
    if (!is_checkout) {
        add_protected_path(&anchors, path);
    } else if ((real = resolve(&anchors, path, 0))) {
        add(&anchors, real, LG_ANCHOR_WORK_TREE);
        add(&anchors, dot_git, LG_ANCHOR_GIT_DATA);
    }
    if (anchors.result < 0)
        return anchors.result == -ELOOP ? false : anchors.result;
    for (const struct anchor *wanted = now.anchors; wanted < now.anchors + now.anchor_count;
         wanted++) {
        const struct anchor *held = anchors_find(spec, wanted->hash);
        int64_t flags = wanted->flags & ~LG_ANCHOR_ABOVE_PATH;

        if (flags && (!held || (held->flags && (held->flags & flags) != flags)))
            return false;
    }
    return true;
}
