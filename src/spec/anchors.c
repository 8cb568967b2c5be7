#include "spec/anchors.h"

#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "policy/paths.h"
#include "spec/anchoring.h"
#include "spec/checkout.h"
#include "spec/codec.h"
#include "spec/footing.h"
#include "spec/ground.h"
#include "spec/uncommitted.h"
#include "sys/own_files.h"

/* The first byte of an item, before its path. */
enum item_kind {
    ITEM_PATH = 'p',
    ITEM_CHECKOUT = 'c',
    ITEM_OWN_CHECKOUT = 'o',
    ITEM_DEPUTY = 'd',
    ITEM_GROUND = 'g',
    ITEM_ALLOWED = 'w',
    ITEM_HOME = 'h',
    ITEM_LANDMARKS = 'l',
    ITEM_OURS = 'u',
    ITEM_POLICY = 'y',
    ITEM_POLICY_NAMES = 'n',
    ITEM_START = 's',
    ITEM_PROTECTED_START = 'S',
};

struct anchor *anchors_find(const struct spec *spec, int64_t hash)
{
    for (size_t i = 0; i < spec->anchor_count; i++)
        if (spec->anchors[i].hash == hash)
            return &spec->anchors[i];
    return NULL;
}

static void add_mounts_below(struct anchoring *anchors, const char *path, unsigned flags,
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

static void add_protected_path(struct anchoring *anchors, const char *path)
{
    AUTO_FREE char *real = anchoring_resolve(anchors, path, LG_ANCHOR_PATH);

    if (!real)
        return;
    anchoring_add_way(anchors, real, LG_ANCHOR_PATH, LG_ANCHOR_ABOVE_PATH);
    add_mounts_below(anchors, real, LG_ANCHOR_PATH, &anchors->spec->own_checkouts);
}

static void add_deputy_socket(struct anchoring *anchors, const char *path)
{
    AUTO_FREE char *real = anchoring_resolve(anchors, path, LG_ANCHOR_DEPUTY);

    if (real)
        anchoring_add(anchors, real, LG_ANCHOR_DEPUTY);
}

static void protect_checkout(struct anchoring *anchors, const struct checkout *checkout)
{
    const struct strlist none = {0};

    strlist_for_each(tree, &checkout->trees) {
        anchoring_add_way(anchors, tree, LG_ANCHOR_WORK_TREE, LG_ANCHOR_ABOVE_CHECKOUT);
        add_mounts_below(anchors, tree, LG_ANCHOR_WORK_TREE, &none);
    }
    strlist_for_each(data, &checkout->git_data) {
        anchoring_add_way(anchors, data, LG_ANCHOR_GIT_DATA, LG_ANCHOR_ABOVE_CHECKOUT);
        add_mounts_below(anchors, data, LG_ANCHOR_GIT_DATA, &none);
        strlist_for_each(name, &anchors->spec->git_writable) {
            AUTO_FREE char *path = path_join(data, name);

            anchoring_add(anchors, path, LG_ANCHOR_GIT_OPEN);
        }
    }
    array_for_each(fact, checkout->facts, checkout->fact_count)
        spec_add_mark(anchors->spec, fact->kind, fact->hash, fact->value);
}

static bool is_fenced(const struct spec *spec)
{
    return spec_rule_on(spec, LG_RULE_WRITE_OUTSIDE) || spec->engine;
}

static void own_checkout(struct anchoring *anchors, const struct checkout *checkout,
                         const char *root)
{
    anchoring_add(anchors, root, LG_ANCHOR_OWN);
    /* Git data outside the root belongs to the checkout too, unless it is protected itself. */
    strlist_for_each(data, &checkout->own_data) {
        if (path_within(data, root))
            continue;
        anchoring_add(anchors, data, LG_ANCHOR_OWN);
        if (is_fenced(anchors->spec))
            ground_add_tree(anchors, data);
    }
}

static void add_checkout(struct anchoring *anchors, const char *root, bool is_protected,
                         bool is_own)
{
    AUTO_CHECKOUT struct checkout checkout = {0};

    anchors->result = checkout_survey(root, &checkout, anchors->error);
    if (anchors->result == 0 && is_protected && spec_rule_on(anchors->spec, LG_RULE_UNCOMMITTED))
        uncommitted_add(anchors, root, &checkout.trees);
    if (anchors->result == 0 && is_protected && spec_rule_on(anchors->spec, LG_RULE_CHECKOUT))
        protect_checkout(anchors, &checkout);
    if (anchors->result == 0 && is_own)
        own_checkout(anchors, &checkout, root);
}

static void add_start(struct anchoring *anchors, const char *directory, bool is_protected)
{
    struct spec *spec = anchors->spec;
    AUTO_FREE char *root = NULL;

    anchors->result = policy_checkout_root(directory, &root, anchors->error);
    if (anchors->result == 0 && is_fenced(spec))
        ground_at_start(anchors, directory, root);
    if (anchors->result < 0 || !root)
        return;
    strlist_add_once(&spec->own_checkouts, root);
    if (is_protected)
        strlist_add_once(&spec->checkouts, root);
    add_checkout(anchors, root, is_protected, true);
}

static int add_item(struct anchoring *anchors, enum item_kind kind, const char *path)
{
    static void (*const adders[])(struct anchoring *, const char *) = {
        [ITEM_PATH] = add_protected_path,
        [ITEM_DEPUTY] = add_deputy_socket,
        [ITEM_GROUND] = ground_add_tree,
        [ITEM_ALLOWED] = ground_add_entry,
        [ITEM_HOME] = ground_end_at_home,
        [ITEM_LANDMARKS] = ground_add_landmarks,
        [ITEM_OURS] = footing_add_own,
        [ITEM_POLICY] = footing_add_policy,
        [ITEM_POLICY_NAMES] = footing_add_policy_names,
    };

    anchors->result = 0;
    if (kind == ITEM_CHECKOUT || kind == ITEM_OWN_CHECKOUT)
        add_checkout(anchors, path, kind == ITEM_CHECKOUT, kind == ITEM_OWN_CHECKOUT);
    else if (kind == ITEM_START || kind == ITEM_PROTECTED_START)
        add_start(anchors, path, kind == ITEM_PROTECTED_START);
    else if (kind < ARRAY_SIZE(adders) && adders[kind])
        adders[kind](anchors, path);
    else
        return error_set(anchors->error, EINVAL, "the guard has an item of an unknown kind");
    if (anchors->result < 0)
        error_prefix(anchors->error, anchors->result,
                     "cannot %s %s: ", kind == ITEM_ALLOWED ? "allow writing to" : "protect", path);
    return anchors->result;
}

static void queue_one(struct spec *spec, enum item_kind kind, const char *path)
{
    if (path && *path == '/')
        strlist_push(&spec->unresolved, xasprintf("%c%s", kind, path));
}

static void queue(struct spec *spec, enum item_kind kind, const struct strlist *paths)
{
    strlist_for_each(path, paths)
        queue_one(spec, kind, path);
}

void anchors_reset(struct spec *spec)
{
    while (spec->anchor_count)
        free(spec->anchors[--spec->anchor_count].path);
    strlist_free(&spec->unresolved);
    queue(spec, ITEM_OWN_CHECKOUT, &spec->own_checkouts);
    queue(spec, ITEM_CHECKOUT, &spec->checkouts);
    queue(spec, ITEM_DEPUTY, &spec->deputy_sockets);
    if (spec_rule_on(spec, LG_RULE_PATH)) {
        queue(spec, ITEM_PATH, &spec->paths);
        queue(spec, ITEM_POLICY, &spec->policy_files);
        queue_one(spec, ITEM_POLICY_NAMES, spec->directory);
    }
    if (spec_rule_on(spec, LG_RULE_PATH) || is_fenced(spec)) {
        queue_one(spec, ITEM_OURS, PINS_ROOT);
        queue_one(spec, ITEM_OURS, LOG_DIRECTORY);
    }
    if (is_fenced(spec)) {
        queue(spec, ITEM_GROUND, &spec->ground);
        queue(spec, ITEM_ALLOWED, &spec->write_allow);
        queue_one(spec, ITEM_HOME, spec->home);
        ground_add_names(spec);
    }
    if (is_fenced(spec) || spec_rule_on(spec, LG_RULE_LIVE_SOCKET))
        queue_one(spec, ITEM_LANDMARKS, "/");
    uncommitted_release(spec);
}

/* It goes first, since a protected path spares the mounts in the job's own checkout. */
void anchors_start_in(struct spec *spec, const char *directory, bool protects_checkout)
{
    AUTO_STRLIST struct strlist others = spec->unresolved;

    spec->unresolved = (struct strlist){0};
    queue_one(spec, protects_checkout ? ITEM_PROTECTED_START : ITEM_START, directory);
    strlist_add_all(&spec->unresolved, &others);
}

static int resolve_items(struct spec *spec, bool is_last, struct error *error)
{
    AUTO_MOUNTS struct mounts mounts = {0};
    struct anchoring anchors = {spec, &mounts, error, 0};
    AUTO_STRLIST struct strlist items = spec->unresolved;

    spec->unresolved = (struct strlist){0};
    /* An automounted file system is listed only once something has looked into it. */
    strlist_for_each(item, &items) {
        AUTO_FREE char *inside = path_join(item + 1, ".");

        stat(inside, &(struct stat){0});
    }

    int r = items.count ? mounts_read(&mounts, error) : 0;

    for (size_t i = 0; r == 0 && i < items.count; i++) {
        /* Root may yet have to mount the file system of the pins. */
        r = *items.items[i] == ITEM_OURS && !is_last
                ? -EPERM
                : add_item(&anchors, *items.items[i], items.items[i] + 1);
        if (!is_last && (r == -EACCES || r == -EPERM)) {
            strlist_add(&spec->unresolved, items.items[i]);
            r = 0;
        }
    }
    return r;
}

int anchors_resolve_rest(struct spec *spec, struct error *error)
{
    return resolve_items(spec, true, error);
}

static int resolve_some(struct spec *spec, const void *context, struct error *error)
{
    (void)context;
    return resolve_items(spec, false, error);
}

int anchors_resolve_as(const struct user *user, struct spec *spec, struct error *error)
{
    return spec->unresolved.count ? spec_edit_as(user, resolve_some, NULL, spec, error) : 0;
}

int anchors_still_hold(const struct spec *spec, const struct mounts *mounts, const char *path,
                       bool is_checkout, struct error *error)
{
    AUTO_SPEC struct spec now = {0};
    struct anchoring anchors = {&now, mounts, error, 0};
    AUTO_FREE char *dot_git = path_join(path, ".git");
    AUTO_FREE char *real = NULL;

    strlist_add_all(&now.own_checkouts, &spec->own_checkouts);
    if (!is_checkout) {
        add_protected_path(&anchors, path);
    } else if ((real = anchoring_resolve(&anchors, path, 0))) {
        anchoring_add(&anchors, real, LG_ANCHOR_WORK_TREE);
        anchoring_add(&anchors, dot_git, LG_ANCHOR_GIT_DATA);
    }
    if (anchors.result < 0)
        return anchors.result == -ELOOP ? false : anchors.result;
    array_for_each(wanted, now.anchors, now.anchor_count) {
        const struct anchor *held = anchors_find(spec, wanted->hash);
        int64_t flags = wanted->flags & ~LG_ANCHOR_ABOVE_PATH;

        if (flags && (!held || (held->flags && (held->flags & flags) != flags)))
            return false;
    }
    return true;
}
