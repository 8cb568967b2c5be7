#include "subjects/git/front/overwrite.h"

#include "subjects/git/front/paths.h"
#include "subjects/git/front/unsaved.h"

#define NAMES "--name-only", "-z", "--ignore-submodules=none"

/* These commands change nothing, but also list a file whose times alone have changed. */
static int list_written(const struct git_call *call, const struct overwrite *overwrite,
                        struct strlist *written)
{
    const char *tree = overwrite->tree, *kinds = overwrite->only_adds ? "--diff-filter=a" : "-z";
    const struct strlist *paths = overwrite->paths;

    if (overwrite->source == FROM_INDEX)
        return git_ask_list(call, WORDS("diff-files", NAMES, "--"), paths, written);
    if (overwrite->source == FROM_NOTHING)
        return git_ask_list(call, WORDS("ls-files", "--full-name", "-z", "--"), paths, written);

    int r = git_ask_list(call, WORDS("diff-index", "--cached", NAMES, kinds, tree, "--"), paths,
                         written);

    return r < 0 || overwrite->only_staged
               ? r
               : git_ask_list(call, WORDS("diff-index", NAMES, kinds, tree, "--"), paths, written);
}

/* No diff lists a masked file, so each counts that the pathspecs match. */
static int add_masked(const struct git_call *call, const struct overwrite *overwrite,
                      struct strlist *masked, struct strlist *written)
{
    AUTO_STRLIST struct strlist matched = {0};

    if (!masked->count || overwrite->only_staged)
        return 0;
    if (!overwrite->paths) {
        strlist_add_all(written, masked);
        return 0;
    }

    int r =
        list_written(call, &(struct overwrite){FROM_NOTHING, .paths = overwrite->paths}, &matched);

    paths_add_collisions(masked, &matched, written);
    return r;
}

int overwrite_losses(const struct git_call *call, const struct overwrite *overwrite,
                     struct strlist *lost)
{
    CLEANUP(unsaved_free) struct unsaved unsaved = {0};
    AUTO_STRLIST struct strlist written = {0};
    struct strlist *work = &unsaved.edited;
    int r = unsaved_find(call, overwrite->enters_submodules, &unsaved);

    if (overwrite->resets_index)
        strlist_add_all(work, &unsaved.staged);
    if (r < 0 || !work->count)
        return r;
    if (overwrite->source == FROM_UNKNOWN)
        strlist_add_all(&written, work);
    else
        r = list_written(call, overwrite, &written);
    if (r == 0)
        r = add_masked(call, overwrite, &unsaved.masked, &written);
    paths_add_collisions(work, &written, lost);
    return r;
}
