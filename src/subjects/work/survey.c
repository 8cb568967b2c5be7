#include "subjects/work/survey.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "subjects/work/directory.h"
#include "subjects/work/git_status.h"

/* More would slow each start down, and fill the keeper's memory. */
#define DIRECTORY_FILES_MAX 50000

/* How a work tree stands to the one around it. */
enum standing {
    PART, /* the root, or a submodule */
    UNTRACKED,
    IGNORED,
};

/* One work tree, without those inside it. */
struct tree {
    const char *top;
    json_object *skipped; /* the directories that look rebuilt, each false once it is not */
    json_object *inner;   /* the tops of the repositories in it */
    json_object *listed;  /* the states that git has named, by path */
};

static void tree_free(struct tree *tree)
{
    json_cleanup(&tree->skipped);
    json_cleanup(&tree->inner);
    json_cleanup(&tree->listed);
}

static void drop_files(struct work *work, size_t kept)
{
    for (; work->count > kept; work->count--) {
        free(work->files[work->count - 1].path);
        free(work->files[work->count - 1].staged);
    }
}

void work_free(struct work *work)
{
    drop_files(work, 0);
    free(work->files);
    json_cleanup(&work->tracked_directories);
}

static struct work_file *add(struct work *work, const char *path, unsigned flags)
{
    struct work_file *file = ARRAY_PUSH(work->files, work->count);

    *file = (struct work_file){.path = xstrdup(path), .flags = flags};
    if (version_of_path(path, &file->version) < 0)
        file->flags |= WORK_UNREADABLE;
    return file;
}

static bool is_left_out(const struct work *work, const char *path)
{
    return sorting_is_free(work->sorting, path) || sorting_is_apart(work->sorting, path);
}

/* A precious name wins, since *.db would be both. */
static bool is_rebuilt_file(const struct work *work, const char *path)
{
    return sorting_is_rebuilt(work->sorting, path, false) &&
           !sorting_is_precious(work->sorting, path);
}

/* The value of the path or of the nearest directory above it in the tree, or NULL. */
static json_object *find_above(json_object *values, const struct tree *tree, const char *path)
{
    AUTO_FREE char *at = xstrdup(path);

    for (char *slash = at + strlen(at); slash > at + strlen(tree->top); slash = strrchr(at, '/')) {
        *slash = '\0';
        if (json_object_get_boolean(json_get(values, at)))
            return json_get(values, at);
    }
    return NULL;
}

/* Visits the directories, so that a watch on each stands before git looks at its files. */
static void walk(struct work *work, struct tree *tree, const char *path, bool may_skip)
{
    AUTO_DIRECTORY struct directory directory = {0};

    if (is_left_out(work, path))
        return;
    if (may_skip && sorting_is_rebuilt(work->sorting, path, true)) {
        json_set_bool(tree->skipped, path, true);
        return;
    }
    if (work->enter)
        work->enter(work->context, path);
    if (directory_read(path, false, &directory) < 0) {
        add(work, path, WORK_UNREADABLE);
    } else if (directory.is_repository && !same_string(path, tree->top)) {
        json_set_bool(tree->inner, path, true);
    } else if (may_skip && directory.is_cache) {
        json_set_bool(tree->skipped, path, true);
    } else {
        if (directory.is_empty && work->wants_data)
            add(work, path, 0);
        strlist_for_each(below, &directory.directories)
            walk(work, tree, below, true);
    }
}

/* Adds all that is in a directory, and returns its size. */
static int64_t add_data(struct work *work, const struct tree *tree, const char *path,
                        unsigned flags)
{
    bool may_give_up = !(flags & WORK_UNCOMMITTED) && !same_string(path, work->sorting->root);
    AUTO_DIRECTORY struct directory directory = {0};
    size_t first = work->count;
    int64_t bytes = 0;

    if (json_get_bool(tree->skipped, path) || json_get(tree->inner, path) ||
        is_left_out(work, path))
        return 0;
    if (work->enter)
        work->enter(work->context, path);
    if (directory_read(path, true, &directory) < 0) {
        add(work, path, WORK_UNREADABLE);
        return 0;
    }
    add(work, path, 0);

    size_t total = directory.files.count + directory.directories.count;

    for (size_t i = 0; i < total; i++) {
        const char *file = i < directory.files.count ? directory.files.items[i] : NULL;

        if (!file) {
            bytes +=
                add_data(work, tree, directory.directories.items[i - directory.files.count], flags);
        } else if (!is_rebuilt_file(work, file) && !sorting_is_free(work->sorting, file)) {
            int64_t size = add(work, file, flags)->version.size;

            bytes += size <= work->file_max ? size : 0;
        }
        if (may_give_up && (bytes > work->bytes_max || work->count - first > DIRECTORY_FILES_MAX)) {
            drop_files(work, first);
            add(work, path, WORK_TOO_MUCH);
            return 0;
        }
    }
    return bytes;
}

static void note_tracked_directories(struct work *work, const struct tree *tree, char *file)
{
    for (char *slash; (slash = strrchr(file, '/')) > file + strlen(tree->top);) {
        *slash = '\0';
        if (json_get(work->tracked_directories, file))
            return;
        json_set_bool(work->tracked_directories, file, true);
    }
}

/* A directory called `build` that holds tracked files is one like any other. */
static int walk_tracked_directories(struct work *work, struct tree *tree, struct error *error)
{
    AUTO_STRLIST struct strlist doubtful = {0};
    AUTO_STRLIST struct strlist tracked = {0};

    json_object_object_foreach(tree->skipped, path, is_skipped)
        if (is_skipped && !find_above(tree->listed, tree, path))
            strlist_add(&doubtful, path);

    int r = git_list_tracked(tree->top, &doubtful, &tracked, error);

    strlist_for_each(file, &tracked) {
        /* A submodule is listed as a file. */
        if (json_get(tree->skipped, file))
            json_set_bool(work->tracked_directories, file, true);
        note_tracked_directories(work, tree, file);
    }
    /* Each comes after those above it, so it has been found by its turn. */
    json_object_object_foreach(work->tracked_directories, directory, unused) {
        (void)unused;
        strlist_add(&doubtful, directory);
    }
    strlist_sort(&doubtful);
    strlist_for_each(each, &doubtful)
        if (json_get_bool(tree->skipped, each) && json_get(work->tracked_directories, each)) {
            json_set_bool(tree->skipped, each, false);
            walk(work, tree, each, false);
        }
    return r;
}

static void add_entry(struct work *work, const struct tree *tree, struct status_entry *entry,
                      unsigned uncommitted)
{
    if (sorting_is_free(work->sorting, entry->path))
        return;
    if (entry->state == 'M') {
        add(work, entry->path, WORK_TRACKED | uncommitted)->staged = TAKE(entry->staged);
        return;
    }
    if ((entry->state == '!' &&
         (!work->wants_data || sorting_is_apart(work->sorting, entry->path))) ||
        find_above(tree->skipped, tree, entry->path))
        return;
    if (entry->is_directory)
        add_data(work, tree, entry->path, 0);
    else if (!is_rebuilt_file(work, entry->path))
        add(work, entry->path, entry->state == '?' ? uncommitted : 0);
}

/* The repository around it has nothing of it, so even its history could be lost. */
static int add_whole_repository(struct work *work, const struct tree *tree, unsigned flags,
                                struct error *error)
{
    AUTO_FREE char *dot_git = path_join(tree->top, ".git");
    AUTO_STRLIST struct strlist tracked = {0};
    int r = git_list_tracked(tree->top, NULL, &tracked, error);
    struct stat status;

    strlist_for_each(path, &tracked)
        if (!json_get(tree->listed, path) && !json_get(tree->inner, path) &&
            !sorting_is_free(work->sorting, path))
            add(work, path, flags | WORK_TRACKED | WORK_CLEAN);
    if (lstat(dot_git, &status) == 0 && S_ISDIR(status.st_mode))
        add_data(work, tree, dot_git, flags);
    else
        add(work, dot_git, flags);
    return r;
}

static int add_by_git(struct work *work, struct tree *tree, enum standing standing,
                      struct error *error)
{
    AUTO_FREE char *dot_git = path_join(tree->top, ".git");
    AUTO_STATUS struct status status = {0};
    struct stat pointer;
    bool is_worktree = lstat(dot_git, &pointer) == 0 && S_ISREG(pointer.st_mode);
    unsigned uncommitted = standing != IGNORED || is_worktree ? WORK_UNCOMMITTED : 0;
    bool is_own_history = standing == UNTRACKED && !is_worktree;
    int r = uncommitted || work->wants_data ? git_status_read(tree->top, &status, error) : 0;

    array_for_each(entry, status.entries, status.count)
        if (entry->is_directory || standing != PART)
            json_set_number(tree->listed, entry->path, entry->state);
    if (r == 0 && (uncommitted || work->wants_data))
        r = walk_tracked_directories(work, tree, error);
    if (r < 0)
        return r;
    array_for_each(entry, status.entries, status.count)
        add_entry(work, tree, entry, uncommitted);
    return standing != PART && (work->wants_data || is_own_history)
               ? add_whole_repository(work, tree, is_own_history ? WORK_UNCOMMITTED : 0, error)
               : 0;
}

static int survey_tree(struct work *work, const char *top, enum standing standing,
                       struct error *error)
{
    CLEANUP(tree_free)
    struct tree tree = {top, json_object_new_object(), json_object_new_object(),
                        json_object_new_object()};
    AUTO_FREE char *dot_git = path_join(top, ".git");
    bool has_git = access(dot_git, F_OK) == 0;

    walk(work, &tree, top, false);

    int r = has_git ? add_by_git(work, &tree, standing, error) : -ENOENT;

    /* Root can ask where we could not. A keeper is not started again as root. */
    if (r < 0 && has_git && work->needs_git && standing != IGNORED &&
        (r != -EPERM || !work->wants_data))
        return r;
    if (r < 0 && work->wants_data) {
        add_data(work, &tree, top, 0);
        if (standing != PART)
            add_data(work, &tree, dot_git, 0);
    }
    json_object_object_foreach(tree.inner, path, unused) {
        int state = json_object_get_int(find_above(tree.listed, &tree, path));
        enum standing inner = r < 0 || state == '!' || standing == IGNORED ? IGNORED
                              : state == '?'                               ? UNTRACKED
                                                                           : standing;
        int result = survey_tree(work, path, inner, error);

        (void)unused;
        if (result < 0)
            return result;
    }
    return 0;
}

int work_survey(struct work *work, struct error *error)
{
    const char *root = work->sorting->root;
    AUTO_FREE char *worktrees = path_join(root, ".git/worktrees");

    work->tracked_directories = json_object_new_object();
    if (is_left_out(work, root))
        return 0;

    int r = survey_tree(work, root, PART, error);

    /* A worktree that is brought back needs what git knew of it. */
    if (r == 0 && work->wants_data && access(worktrees, F_OK) == 0)
        add_data(work, &(struct tree){.top = root}, worktrees, 0);
    return r;
}
