#include "subjects/work/uncommitted.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "spec/hashes.h"
#include "subjects/git/git.h"
#include "subjects/work/settings.h"
#include "subjects/work/survey.h"
#include "subjects/work/survey_table.h"
#include "subjects/work/uncommitted_table.h"

struct listing {
    const struct mounts *mounts;
    const char *root;
    __u64 *places;
    size_t place_count;
    char *directory; /* of the last file */
    __u64 directory_place;
};

void uncommitted_release(struct spec *spec)
{
    strlist_for_each(root, VALUES(spec, surveyed))
        if (!strlist_has(VALUES(spec, checkouts), root))
            *root = '\0';
}

static void list_place(struct listing *listing, __u64 place)
{
    *ARRAY_PUSH(listing->places, listing->place_count) = place;
}

/* Those that held the last file are listed already. */
static void list_directories(struct listing *listing, const char *directory)
{
    if (!path_within(directory, listing->root) ||
        (listing->directory && path_within(listing->directory, directory)))
        return;

    AUTO_FREE char *parent = path_parent(directory);

    list_place(listing, hash_place(listing->mounts, directory));
    if (!same_string(directory, listing->root))
        list_directories(listing, parent);
}

static void list_file(struct listing *listing, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    AUTO_FREE char *directory = path_parent(path);

    if (!listing->directory || !same_string(directory, listing->directory)) {
        list_directories(listing, directory);
        replace_string(&listing->directory, TAKE(directory));
        listing->directory_place = hash_place(listing->mounts, listing->directory);
    }
    list_place(listing, lg_place_child(listing->directory_place, hash_name(name, strlen(name))));
}

static __u32 table_of(const struct spec *spec, const char *root)
{
    return LG_SURVEY_FIRST_TABLE + strlist_index(VALUES(spec, surveyed), root);
}

bool uncommitted_is_awaited(const struct spec *spec, const char *root)
{
    return !spec->id && strlist_has(VALUES(spec, surveyed), root) &&
           !spec_table(spec, (int)table_of(spec, root)).count;
}

int uncommitted_fill(struct spec *spec, const struct mounts *mounts, const char *root,
                     const struct strlist *paths, struct error *error)
{
    struct listing listing = {.mounts = mounts, .root = root};

    strlist_for_each(path, paths)
        list_file(&listing, path);
    free(listing.directory);

    AUTO_FREE __u64 *places = listing.places;

    return uncommitted_add_table(spec, table_of(spec, root), places, listing.place_count, error);
}

static int take_survey(struct anchoring *anchors, const char *root, struct strlist *paths)
{
    AUTO_SORTING struct sorting sorting;
    AUTO_WORK struct work work = {.sorting = &sorting, .needs_git = true};

    sorting_init(&sorting, anchors->spec, anchors->mounts, root);

    int r = work_survey(&work, anchors->error);

    array_for_each(file, work.files, work.count)
        if (file->flags & WORK_UNCOMMITTED && file->version.mode &&
            (file->flags & WORK_TRACKED || !sorting_is_compiled(file->path)))
            strlist_add(paths, file->path);
    return r;
}

/* Of two checkouts around a mount, the first keeps it. A checkout always has its own root. */
static void point_at_table(struct anchoring *anchors, const char *path, __u32 table, bool is_root)
{
    struct anchor *anchor = NULL;

    if (anchoring_add(anchors, path, 0))
        anchor = anchors_find(anchors->spec, (int64_t)hash_place(anchors->mounts, path));
    if (anchor && (is_root || !(anchor->flags & LG_ANCHORS_OF_SURVEY)))
        anchor->flags = (anchor->flags & ~LG_ANCHORS_OF_SURVEY) | table << LG_SURVEY_SHIFT;
}

void uncommitted_add(struct anchoring *anchors, const char *root, bool by_keeper)
{
    AUTO_STRLIST struct strlist paths = {0};
    struct strlist *surveyed = VALUES(anchors->spec, surveyed);
    bool is_new = !strlist_has(surveyed, root);
    size_t number = strlist_index(surveyed, is_new ? "" : root);
    __u32 table = LG_SURVEY_FIRST_TABLE + number;

    if (number >= LG_SURVEYS_MAX)
        anchors->result =
            error_set(anchors->error, E2BIG,
                      "a guard keeps the uncommitted work of at most %d checkouts", LG_SURVEYS_MAX);
    else if (is_new && !by_keeper)
        anchors->result = take_survey(anchors, root, &paths);
    if (anchors->result < 0)
        return;
    if (number == surveyed->count)
        strlist_add(surveyed, "");
    replace_string(&surveyed->items[number], xstrdup(root));
    if (is_new && !by_keeper)
        anchors->result =
            uncommitted_fill(anchors->spec, anchors->mounts, root, &paths, anchors->error);
    point_at_table(anchors, root, table, true);
    array_for_each(mount, anchors->mounts->items, anchors->mounts->count)
        if (path_within(mount->point, root))
            point_at_table(anchors, mount->point, table, false);
}
