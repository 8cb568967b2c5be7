#include "spec/uncommitted.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "spec/anchors.h"
#include "spec/git_status.h"
#include "spec/ground.h"
#include "spec/hashes.h"

struct survey {
    struct anchoring *anchors;
    const char *root;
    __u32 table;
    struct strlist allowed; /* the paths of write.allow that lift the rule here */
    char *directory;        /* of the last file */
    __u64 directory_place;
};

void uncommitted_release(struct spec *spec)
{
    strlist_for_each(root, &spec->surveyed)
        if (!strlist_has(&spec->checkouts, root))
            *root = '\0';
}

static bool is_allowed(const struct survey *survey, const char *path)
{
    strlist_for_each(directory, &survey->allowed)
        if (path_within(path, directory))
            return true;
    return ground_allows_name(survey->anchors->spec, path + strlen(survey->root));
}

static void list_place(struct survey *survey, __u64 place)
{
    struct spec *spec = survey->anchors->spec;

    *ARRAY_PUSH(spec->uncommitted, spec->uncommitted_count) =
        (struct spec_uncommitted){survey->table, place};
}

/* Those that held the last file are listed already. */
static void list_directories(struct survey *survey, const char *directory)
{
    if (!path_within(directory, survey->root) ||
        (survey->directory && path_within(survey->directory, directory)))
        return;

    AUTO_FREE char *parent = path_parent(directory);

    list_place(survey, hash_place(survey->anchors->mounts, directory));
    if (!same_string(directory, survey->root))
        list_directories(survey, parent);
}

static void list_file(struct survey *survey, const char *path)
{
    const char *name = strrchr(path, '/') + 1;
    AUTO_FREE char *directory = path_parent(path);

    if (!survey->directory || !same_string(directory, survey->directory)) {
        list_directories(survey, directory);
        replace_string(&survey->directory, TAKE(directory));
        survey->directory_place = hash_place(survey->anchors->mounts, survey->directory);
    }
    list_place(survey, lg_place_child(survey->directory_place, hash_name(name, strlen(name))));
}

static int take_survey(struct anchoring *anchors, const char *root, const struct strlist *trees,
                       __u32 table)
{
    struct survey survey = {.anchors = anchors, .root = root, .table = table};
    AUTO_STRLIST struct strlist paths = {0};

    strlist_for_each(tree, trees) {
        AUTO_FREE char *dot_git = path_join(tree, ".git");
        bool is_there = path_within(tree, root) && (access(dot_git, F_OK) == 0 || errno != ENOENT);
        int r = is_there ? git_status_list(tree, trees, &paths, anchors->error) : 0;

        if (r < 0)
            return r;
    }
    /* An entry above the checkout, such as /tmp, says nothing about the work in it. */
    strlist_for_each(entry, &anchors->spec->write_allow) {
        AUTO_FREE char *real = *entry == '/' ? realpath(entry, NULL) : NULL;

        if (real && path_within(real, root))
            strlist_push(&survey.allowed, TAKE(real));
    }
    /* Even a clean checkout must overwrite what an earlier one left in the table. */
    list_place(&survey, 0);
    strlist_for_each(path, &paths)
        if (!is_allowed(&survey, path))
            list_file(&survey, path);
    strlist_free(&survey.allowed);
    free(survey.directory);
    return 0;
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
    struct strlist *surveyed = &anchors->spec->surveyed;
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
