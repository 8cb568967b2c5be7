#include "subjects/git/uncommitted.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "spec/hashes.h"
#include "subjects/files/files.h"
#include "subjects/git/git_status.h"
#include "subjects/git/settings.h"
#include "subjects/git/survey_table.h"
#include "subjects/git/uncommitted_table.h"

struct listing {
    struct anchoring *anchors;
    const char *root;
    __u64 *places;
    size_t place_count;
    struct strlist allowed; /* the paths of write.allow that lift the rule here */
    char *directory;        /* of the last file */
    __u64 directory_place;
};

void uncommitted_release(struct spec *spec)
{
    strlist_for_each(root, VALUES(spec, surveyed))
        if (!strlist_has(VALUES(spec, checkouts), root))
            *root = '\0';
}

static bool is_allowed(const struct listing *listing, const char *path)
{
    strlist_for_each(directory, &listing->allowed)
        if (path_within(path, directory))
            return true;
    return ground_allows_name(listing->anchors->spec, path + strlen(listing->root));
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

    list_place(listing, hash_place(listing->anchors->mounts, directory));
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
        listing->directory_place = hash_place(listing->anchors->mounts, listing->directory);
    }
    list_place(listing, lg_place_child(listing->directory_place, hash_name(name, strlen(name))));
}

static int take_survey(struct anchoring *anchors, const char *root, const struct strlist *trees,
                       __u32 table)
{
    struct listing listing = {.anchors = anchors, .root = root};
    AUTO_STRLIST struct strlist paths = {0};

    strlist_for_each(tree, trees) {
        AUTO_FREE char *dot_git = path_join(tree, ".git");
        bool is_there = path_within(tree, root) && (access(dot_git, F_OK) == 0 || errno != ENOENT);
        int r = is_there ? git_status_list(tree, trees, &paths, anchors->error) : 0;

        if (r < 0)
            return r;
    }
    /* An entry above the checkout, such as /tmp, says nothing about the work in it. */
    strlist_for_each(entry, VALUES(anchors->spec, write_allow)) {
        AUTO_FREE char *real = *entry == '/' ? realpath(entry, NULL) : NULL;

        if (real && path_within(real, root))
            strlist_push(&listing.allowed, TAKE(real));
    }
    strlist_for_each(path, &paths)
        if (!is_allowed(&listing, path))
            list_file(&listing, path);
    strlist_free(&listing.allowed);
    free(listing.directory);

    AUTO_FREE __u64 *places = listing.places;

    return uncommitted_add_table(anchors->spec, table, places, listing.place_count, anchors->error);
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

void uncommitted_add(struct anchoring *anchors, const char *root, const struct strlist *trees)
{
    struct strlist *surveyed = VALUES(anchors->spec, surveyed);
    bool is_new = !strlist_has(surveyed, root);
    size_t number = strlist_index(surveyed, is_new ? "" : root);
    __u32 table = LG_SURVEY_FIRST_TABLE + number;

    if (number >= LG_SURVEYS_MAX)
        anchors->result =
            error_set(anchors->error, E2BIG,
                      "a guard keeps the uncommitted work of at most %d checkouts", LG_SURVEYS_MAX);
    else if (is_new)
        anchors->result = take_survey(anchors, root, trees, table);
    if (anchors->result < 0)
        return;
    if (number == surveyed->count)
        strlist_add(surveyed, "");
    replace_string(&surveyed->items[number], xstrdup(root));
    point_at_table(anchors, root, table, true);
    array_for_each(mount, anchors->mounts->items, anchors->mounts->count)
        if (path_within(mount->point, root))
            point_at_table(anchors, mount->point, table, false);
}
