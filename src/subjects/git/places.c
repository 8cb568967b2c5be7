#include "subjects/git/places.h"

#include "base/file.h"
#include "policy/paths.h"
#include "subjects/files/files.h"
#include "subjects/git/checkout.h"
#include "subjects/git/settings.h"

static void protect_checkout(struct anchoring *anchors, const struct checkout *checkout)
{
    const struct strlist none = {0};

    strlist_for_each(tree, &checkout->trees) {
        anchoring_add_way(anchors, tree, LG_ANCHOR_WORK_TREE, LG_ANCHOR_ABOVE_CHECKOUT);
        anchoring_add_mounts_below(anchors, tree, LG_ANCHOR_WORK_TREE, &none);
    }
    strlist_for_each(data, &checkout->git_data) {
        anchoring_add_way(anchors, data, LG_ANCHOR_GIT_DATA, LG_ANCHOR_ABOVE_CHECKOUT);
        anchoring_add_mounts_below(anchors, data, LG_ANCHOR_GIT_DATA, &none);
        strlist_for_each(name, VALUES(anchors->spec, git_writable)) {
            AUTO_FREE char *path = path_join(data, name);

            anchoring_add(anchors, path, LG_ANCHOR_GIT_OPEN);
        }
    }
    strlist_for_each(remote, &checkout->remotes)
        anchoring_add(anchors, remote, LG_ANCHOR_REMOTE);
    array_for_each(fact, checkout->facts, checkout->fact_count)
        spec_add_mark(anchors->spec, fact->kind, fact->hash, fact->value);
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
        if (ground_is_needed(anchors->spec))
            ground_add_tree(anchors, data);
    }
}

static void add_checkout(struct anchoring *anchors, const char *root, bool is_protected,
                         bool is_own)
{
    AUTO_CHECKOUT struct checkout checkout = {0};

    anchors->result = checkout_survey(root, &checkout, anchors->error);
    if (anchors->result == 0 && is_protected && spec_rule_on(anchors->spec, LG_RULE_CHECKOUT))
        protect_checkout(anchors, &checkout);
    if (anchors->result == 0 && is_own)
        own_checkout(anchors, &checkout, root);
}

static void add_protected(struct anchoring *anchors, const char *root)
{
    add_checkout(anchors, root, true, false);
}

static void add_own(struct anchoring *anchors, const char *root)
{
    add_checkout(anchors, root, false, true);
}

static void add_start(struct anchoring *anchors, const char *directory)
{
    struct spec *spec = anchors->spec;
    bool is_protected = !IS_SET(spec, no_checkout);
    AUTO_FREE char *root = NULL;

    anchors->result = policy_checkout_root(directory, &root, anchors->error);
    if (anchors->result < 0 || !root)
        return;
    strlist_add_once(&spec->own_checkouts, root);
    if (is_protected)
        strlist_add_once(VALUES(spec, checkouts), root);
    add_checkout(anchors, root, is_protected, true);
}

const struct place_kind checkout_place = {"checkout", .add = add_protected};
const struct place_kind own_checkout_place = {"own-checkout", .add = add_own};
const struct place_kind checkout_start_place = {"checkout-start", .add = add_start};
