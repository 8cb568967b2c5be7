#include "subjects/work/places.h"

#include <sys/stat.h>

#include "base/file.h"
#include "subjects/files/files.h"
#include "subjects/git/git.h"
#include "subjects/work/settings.h"
#include "subjects/work/sorting.h"
#include "subjects/work/uncommitted.h"

static void add_kept(struct anchoring *anchors, const char *root)
{
    unsigned flags = LG_ANCHOR_KEPT | (keeps_copies(anchors->spec) ? LG_ANCHOR_COPIED : 0);
    AUTO_SORTING struct sorting sorting;

    sorting_init(&sorting, anchors->spec, anchors->mounts, root);
    strlist_add_once(VALUES(anchors->spec, kept_trees), root);
    anchoring_add(anchors, root, flags);
    strlist_for_each(point, &sorting.mounted)
        anchoring_add(anchors, point, flags);
}

static void add_tree(struct anchoring *anchors, const char *root)
{
    struct spec *spec = anchors->spec;
    AUTO_FREE char *dot_git = path_join(root, ".git");
    bool is_protected = strlist_has(VALUES(spec, checkouts), root);
    struct stat git;
    bool has_git = stat(dot_git, &git) == 0;

    /* In root's pass it is too late for a keeper, which could not reach the tree either. */
    if (needs_keepers(spec) && (is_protected || !has_git) && geteuid() == spec->caller)
        add_kept(anchors, root);

    bool keeper_can_ask = !spec->id && strlist_has(VALUES(spec, kept_trees), root) && has_git &&
                          (keeper_uid(spec) == 0 || keeper_uid(spec) == git.st_uid);

    if (anchors->result == 0 && is_protected && spec_rule_on(spec, LG_RULE_UNCOMMITTED))
        uncommitted_add(anchors, root, keeper_can_ask);
}

static void add_start(struct anchoring *anchors, const char *directory)
{
    AUTO_STRLIST struct strlist roots = {0};

    if (access(directory, X_OK) < 0 && errno == EACCES)
        anchors->result = error_errno(anchors->error, "cannot look into it");
    strlist_add_all(&roots, VALUES(anchors->spec, checkouts));
    strlist_for_each(root, VALUES(anchors->spec, ground))
        strlist_add_once(&roots, root);
    strlist_for_each(root, &roots)
        if (anchors->result == 0 && path_within(directory, root))
            add_tree(anchors, root);
}

const struct place_kind work_place = {"work", .add = add_tree};
const struct place_kind work_start_place = {"work-start", .add = add_start};
const struct place_kind store_place = {"store", .add = footing_add_own};

void work_queue_places(struct spec *spec)
{
    uncommitted_release(spec);
    strlist_free(VALUES(spec, kept_trees));
    anchors_queue_each(spec, &work_place, VALUES(spec, checkouts));
    strlist_for_each(root, VALUES(spec, ground))
        if (!strlist_has(VALUES(spec, checkouts), root))
            anchors_queue(spec, &work_place, root);
    anchors_queue(spec, &store_place, TEXT_OF(spec, store));
}
