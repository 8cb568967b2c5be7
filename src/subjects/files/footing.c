#include "subjects/files/footing.h"

#include <string.h>

#include "base/file.h"
#include "policy/paths.h"

void footing_add_own(struct anchoring *anchors, const char *directory)
{
    AUTO_FREE char *real = anchoring_resolve(anchors, directory, LG_ANCHOR_PATH | LG_ANCHOR_OURS);

    if (real)
        anchoring_add_way(anchors, real, LG_ANCHOR_PATH | LG_ANCHOR_OURS, LG_ANCHOR_ABOVE_PATH);
}

/* If it is a symlink, both ends are kept. */
void footing_add_policy(struct anchoring *anchors, const char *file)
{
    AUTO_FREE char *parent = path_parent(file);
    AUTO_FREE char *directory = anchoring_resolve(anchors, parent, 0);
    AUTO_FREE char *name = directory ? path_join(directory, basename(file)) : NULL;
    AUTO_FREE char *real = name ? anchoring_resolve(anchors, name, 0) : NULL;

    if (!real)
        return;
    anchoring_add_way(anchors, name, LG_ANCHOR_POLICY, LG_ANCHOR_ABOVE_PATH);
    anchoring_add_way(anchors, real, LG_ANCHOR_POLICY, LG_ANCHOR_ABOVE_PATH);
}

void footing_add_policy_names(struct anchoring *anchors, const char *directory)
{
    AUTO_FREE char *at = xstrdup(directory);
    AUTO_FREE char *root = NULL;

    anchors->result = policy_checkout_root(directory, &root, anchors->error);
    for (; anchors->result == 0; replace_string(&at, path_parent(at))) {
        AUTO_FREE char *name = path_join(at, POLICY_FILE);

        anchoring_add(anchors, name, LG_ANCHOR_POLICY_NAME);
        if (!root || same_string(at, root) || same_string(at, "/"))
            return;
    }
}
