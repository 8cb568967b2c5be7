#include "subjects/files/protected.h"

void protected_add(struct anchoring *anchors, const char *path)
{
    AUTO_FREE char *real = anchoring_resolve(anchors, path, LG_ANCHOR_PATH);

    if (!real)
        return;
    anchoring_add_way(anchors, real, LG_ANCHOR_PATH, LG_ANCHOR_ABOVE_PATH);
    anchoring_add_mounts_below(anchors, real, LG_ANCHOR_PATH, &anchors->spec->own_checkouts);
}

int protected_still_holds(const struct spec *spec, const struct mounts *mounts, const char *path,
                          struct error *error)
{
    AUTO_SPEC struct spec now = {0};
    struct anchoring anchors = {&now, mounts, .error = error};

    strlist_add_all(&now.own_checkouts, &spec->own_checkouts);
    protected_add(&anchors, path);
    return anchoring_still_holds(&anchors, spec, LG_ANCHOR_ABOVE_PATH);
}
