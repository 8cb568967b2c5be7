#include "subjects/files/ground.h"

#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "policy/paths.h"
#include "spec/hashes.h"
#include "subjects/files/abi.h"
#include "subjects/files/settings.h"

/* Each takes a mark. Past these, an event's path may start with an ellipsis. */
#define LANDMARKS_MAX 256

bool ground_is_needed(const struct spec *spec)
{
    return spec_rule_on(spec, LG_RULE_WRITE_OUTSIDE) || IS_SET(spec, needs_ground);
}

void ground_add_names(struct spec *spec)
{
    strlist_for_each(entry, VALUES(spec, write_allow))
        if (starts_with(entry, ANYWHERE))
            spec_add_mark(spec, LG_MARK_GROUND_NAME,
                          hash_name(basename(entry), strlen(basename(entry))), true);
}

bool ground_allows_name(const struct spec *spec, const char *path)
{
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/')) {
        AUTO_FREE char *entry = xasprintf(ANYWHERE "%.*s", (int)strcspn(slash + 1, "/"), slash + 1);

        if (strlist_has(VALUES(spec, write_allow), entry))
            return true;
    }
    return false;
}

/* A checkout that holds the home is meant to, and so is an entry that is not open to all users. */
static bool home_is_meant(const struct spec *spec, const char *home)
{
    struct stat status;

    strlist_for_each(root, &spec->own_checkouts)
        if (path_within(home, root) && !same_string(root, "/"))
            return true;
    strlist_for_each(entry, VALUES(spec, write_allow)) {
        AUTO_FREE char *real = *entry == '/' ? realpath(entry, NULL) : NULL;

        if (real && path_within(home, real) && stat(real, &status) == 0 &&
            !(status.st_mode & S_IWOTH))
            return true;
    }
    return false;
}

/* The path by which another mount shows the root of this one, or NULL. */
static char *path_through(const struct mounts *mounts, const struct mount *other,
                          const struct mount *mount)
{
    if (other->device != mount->device || !path_within(mount->root, other->root))
        return NULL;

    AUTO_FREE char *path = path_join(other->point, mount->root + strlen(other->root));

    return mounts_find(mounts, path) == other ? TAKE(path) : NULL;
}

/* Whether some of a mount's files also have a path outside `directory`, as a bind mount's do. */
static bool shows_outside(const struct mounts *mounts, const struct mount *mount,
                          const char *directory)
{
    array_for_each(other, mounts->items, mounts->count) {
        AUTO_FREE char *whole = path_through(mounts, other, mount);
        AUTO_FREE char *part = path_through(mounts, mount, other);

        if ((whole && !path_within(whole, directory)) ||
            (part && !path_within(other->point, directory)))
            return true;
    }
    return false;
}

/* A volume or a tmpfs belongs to the directory that it is in. A view of other files does not. */
void ground_add_tree(struct anchoring *anchors, const char *directory)
{
    const struct mounts *mounts = anchors->mounts;
    const char *home = anchors->spec->home ?: "/";

    anchoring_add(anchors, directory, LG_ANCHOR_GROUND);
    array_for_each(mount, mounts->items, mounts->count) {
        if (!path_within(mount->point, directory) || same_string(mount->point, directory) ||
            mounts_find(mounts, mount->point) != mount || shows_outside(mounts, mount, directory))
            continue;
        if (same_string(home, "/") || path_within(directory, home) ||
            !path_within(mount->point, home) || home_is_meant(anchors->spec, home))
            anchoring_add(anchors, mount->point, LG_ANCHOR_GROUND);
    }
}

void ground_at_start(struct anchoring *anchors, const char *directory)
{
    AUTO_FREE char *root = NULL;

    anchors->result = policy_checkout_root(directory, &root, anchors->error);
    if (anchors->result < 0 || !ground_is_needed(anchors->spec))
        return;

    const char *home = anchors->spec->home ?: "/";
    /* A repository of dotfiles holds every directory of the home, but is not their project. */
    bool is_project = root && !same_string(root, "/") &&
                      (!same_string(root, home) || same_string(root, directory));

    if (!is_project && (same_string(directory, home) || same_string(directory, "/")))
        return;
    strlist_add_once(VALUES(anchors->spec, ground), is_project ? root : directory);
    ground_add_tree(anchors, is_project ? root : directory);
}

static void add_way_to(struct anchoring *anchors, const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    struct stat status;

    if (same_string(parent, "/"))
        return;

    bool is_missing = lstat(parent, &status) < 0 && errno == ENOENT;

    anchoring_add(anchors, parent, is_missing ? LG_ANCHOR_MISSING : LG_ANCHOR_ABOVE_GROUND);
    add_way_to(anchors, parent);
}

/* Tools also keep links to a project, a document or a program in their caches. */
static bool is_moved_cache(const struct anchoring *anchors, const char *target)
{
    const char *home = anchors->spec->home ?: "/";
    const struct mount *mount = mounts_find(anchors->mounts, target);
    AUTO_FREE char *checkout = NULL;
    struct stat status;

    if (!mount || path_within(home, target) ||
        (path_within(target, home) && mount == mounts_find(anchors->mounts, home)))
        return false;
    if (stat(target, &status) < 0 || !S_ISDIR(status.st_mode) || access(target, W_OK) < 0)
        return false;
    /* Root can write anywhere, so the system's own directories need telling apart. */
    if (!strchr(target + 1, '/') && !same_string(mount->point, target))
        return false;
    return policy_checkout_root(target, &checkout, &(struct error){0}) == 0 &&
           (!checkout || same_string(checkout, home));
}

static void add_moved_caches(struct anchoring *anchors, const char *directory)
{
    AUTO_CLOSEDIR DIR *listing = opendir(directory);
    struct stat status;

    /* A variable may name the home or /tmp as the cache, whose links are nobody's caches. */
    if (!listing || fstat(dirfd(listing), &status) < 0 || status.st_mode & S_IWOTH ||
        path_within(anchors->spec->home ?: "/", directory))
        return;
    for (struct dirent *entry; (entry = readdir(listing));) {
        if (entry->d_type != DT_LNK && entry->d_type != DT_UNKNOWN)
            continue;

        AUTO_FREE char *link = path_join(directory, entry->d_name);
        AUTO_FREE char *target = readlink(link, &(char){0}, 1) > 0 ? realpath(link, NULL) : NULL;

        if (target && is_moved_cache(anchors, target))
            ground_add_tree(anchors, target);
    }
}

void ground_add_entry(struct anchoring *anchors, const char *entry)
{
    if (ends_with(entry, "/*")) {
        AUTO_FREE char *directory = path_parent(entry);

        add_moved_caches(anchors, directory);
        return;
    }

    AUTO_FREE char *path = anchoring_resolve(anchors, entry, LG_ANCHOR_GROUND);
    struct stat status;

    if (!path)
        return;

    bool exists = lstat(path, &status) == 0;

    if (exists && (S_ISCHR(status.st_mode) || S_ISBLK(status.st_mode))) {
        anchoring_add(anchors, path, LG_ANCHOR_DEVICE);
        return;
    }
    ground_add_tree(anchors, path);
    add_way_to(anchors, path);
    /* bpf/subjects/files/staging.h says what these admit. */
    if (!exists) {
        anchoring_add(anchors, path, LG_ANCHOR_FILE_TO_BE);
    } else if (S_ISREG(status.st_mode)) {
        AUTO_FREE char *parent = path_parent(path);

        anchoring_add(anchors, path, LG_ANCHOR_FILE);
        anchoring_add(anchors, parent, LG_ANCHOR_HOLDS_FILE);
    }
}

void ground_end_at_home(struct anchoring *anchors, const char *home)
{
    if (same_string(home, "/"))
        return;
    anchoring_add(anchors, home, LG_ANCHOR_LANDMARK);
    if (!home_is_meant(anchors->spec, home))
        anchoring_add_way(anchors, home, LG_ANCHOR_HOME, LG_ANCHOR_ABOVE_HOME);
}

/* Of two paths to a file, the one through the wider mount is the better known. */
static bool is_widest_view(const struct mounts *mounts, const struct mount *mount)
{
    array_for_each(other, mounts->items, mounts->count) {
        AUTO_FREE char *path = path_through(mounts, other, mount);

        if (path && !same_string(mount->root, other->root))
            return false;
    }
    return true;
}

void ground_add_landmarks(struct anchoring *anchors, const char *top)
{
    const struct mounts *mounts = anchors->mounts;

    for (size_t i = 0, added = 0; i < mounts->count && added < LANDMARKS_MAX; i++) {
        const struct mount *mount = &mounts->items[i];

        if (*mount->root != '/' || !path_within(mount->point, top) ||
            mounts_find(mounts, mount->point) != mount || !is_widest_view(mounts, mount))
            continue;
        anchoring_add(anchors, mount->point, LG_ANCHOR_LANDMARK);
        added++;
    }
}

bool ground_holds(const struct spec *spec, const struct mounts *mounts, const char *path)
{
    const struct mount *mount = mounts_find(mounts, path);
    AUTO_FREE char *inner = mount ? mount_inner_path(mount, path) : NULL;

    if (ground_allows_name(spec, path))
        return true;
    array_for_each(at, spec->anchors, spec->anchor_count)
        if ((at->flags & LG_ANCHORS_OF_GROUND) == LG_ANCHOR_HOME && path_within(at->path, path))
            return false;
    while (inner) {
        AUTO_FREE char *at = TAKE(inner);
        const struct anchor *anchor =
            anchors_find(spec, (int64_t)hash_inner_path(mount->device, at, &(__u32){0}));

        if (anchor && anchor->flags & (LG_ANCHORS_OF_GROUND | LG_ANCHOR_DEVICE))
            return anchor->flags & (LG_ANCHOR_GROUND | LG_ANCHOR_DEVICE);
        inner = same_string(at, "/") ? NULL : path_parent(at);
    }
    return false;
}
