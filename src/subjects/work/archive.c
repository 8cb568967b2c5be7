#include "subjects/work/archive.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "policy/paths.h"
#include "subjects/work/protocol.h"

#define ID_DIGITS_MIN 4

void archive_free(struct archive *archive)
{
    store_free(&archive->store);
    free(archive->root);
    free(archive->shelf);
    runs_free(&archive->runs);
    strlist_free(&archive->paths);
}

/* The last name stays as it is, since it may be a symlink that the job left. */
static int resolve(const char *typed, char **path, struct error *error)
{
    AUTO_FREE char *plain = xasprintf("%s%s", *typed == '~' ? "./" : "", typed);

    return policy_path(plain, NULL, NULL, path, error);
}

static bool find_shelf(struct archive *archive, const char *path)
{
    for (replace_string(&archive->root, xstrdup(path));;
         replace_string(&archive->root, path_parent(archive->root))) {
        replace_string(&archive->shelf, store_shelf(&archive->store, archive->root));
        if (access(archive->shelf, F_OK) == 0)
            return true;
        if (same_string(archive->root, "/"))
            return false;
    }
}

/* A path is taken as typed if it can be, or a symlink that the job left would lead elsewhere. */
static int add_path(struct archive *archive, const char *typed, struct error *error)
{
    AUTO_FREE char *path = NULL;
    int r = resolve(typed, &path, error);

    if (r < 0)
        return r;

    AUTO_FREE char *real = path_future(path);

    if (!archive->paths.count && !find_shelf(archive, path) && !find_shelf(archive, real))
        return error_set(error, ENOENT, "no run has kept copies of %s", path);
    if (!path_within(path, archive->root))
        replace_string(&path, TAKE(real));
    if (!path_within(path, archive->root))
        return error_set(error, EINVAL, "%s is not in %s", path, archive->root);
    strlist_add(&archive->paths, path + strlen(archive->root) + !same_string(path, archive->root));
    return 0;
}

/* In a worktree that a run around it has covered, only that worktree is meant. */
static int add_current_checkout(struct archive *archive, struct error *error)
{
    AUTO_FREE char *directory = NULL;
    AUTO_FREE char *checkout = NULL;
    int r = policy_current_directory(&directory, error);

    if (r == 0)
        r = policy_checkout_root(directory, &checkout, error);
    if (r == 0 && !find_shelf(archive, directory))
        return error_set(error, ENOENT, "no run has kept copies of %s", checkout ?: directory);
    if (r == 0 && checkout && path_within(checkout, archive->root) &&
        !same_string(checkout, archive->root))
        return add_path(archive, checkout, error);
    return r;
}

/* One that answers has written all that it knows. */
static bool keeper_catches_up(const struct run *run)
{
    AUTO_STRLIST struct strlist lines = {0};

    return !run_has_ended(run) && *run->address &&
           protocol_ask(run->address, &(struct keeper_request){.kind = KEEPER_CATCH_UP}, &lines,
                        &(struct error){0}) == 0;
}

int archive_open(struct archive *archive, const struct wish *wish, struct error *error)
{
    AUTO_USER struct user user = {0};
    AUTO_JSON json_object *live = json_object_new_object();
    int r = user_caller(&user, error);
    AUTO_FREE char *path = r == 0 ? store_locate(&user) : NULL;

    *archive = (struct archive){.store = store_at(path)};
    if (r == 0)
        r = user_become(&user, error);
    if (r == 0 && (r = store_open(&archive->store, false, error)) == -ENOENT)
        r = 0;
    for (char *const *typed = wish->paths; r == 0 && *typed; typed++)
        r = add_path(archive, *typed, error);
    if (r == 0 && !*wish->paths)
        r = add_current_checkout(archive, error);
    if (r < 0)
        return r;
    store_lock(&archive->store);
    r = runs_read(archive->shelf, &archive->runs, error);
    array_for_each(run, archive->runs.items, archive->runs.count)
        json_set_bool(live, run->file, keeper_catches_up(run));
    runs_free(&archive->runs);
    if (r == 0)
        r = runs_read(archive->shelf, &archive->runs, error);
    array_for_each(run, archive->runs.items, archive->runs.count)
        run->is_complete = run_has_ended(run) || json_get_bool(live, run->file);
    return r;
}

bool archive_wants(const struct archive *archive, const char *inner)
{
    strlist_for_each(path, &archive->paths)
        if (!*path || same_string(inner, path) ||
            (starts_with(inner, path) && inner[strlen(path)] == '/'))
            return true;
    return !archive->paths.count;
}

bool archive_differs(const struct archive *archive, const struct record *record)
{
    AUTO_FREE char *path = path_join(archive->root, record->path);

    return record->type == RECORD_VERSION && *record->path &&
           !version_is_at(&record->version, path);
}

static bool exists(const struct archive *archive, const char *inner)
{
    AUTO_FREE char *path = path_join(archive->root, inner);

    return lstat(path, &(struct stat){0}) == 0;
}

/* A repository that still works has moved on, and must not get parts of its past. */
static bool is_in_lost_repository(const struct archive *archive, const struct record *record)
{
    AUTO_FREE char *framed = xasprintf("/%s/", record->path);
    char *end = strstr(framed, "/.git/");

    if (exists(archive, record->path))
        return false;
    if (!end)
        return true;
    end += strlen("/.git/");
    if (starts_with(end, "worktrees/") && strchr(end + strlen("worktrees/"), '/'))
        end = strchr(end + strlen("worktrees/"), '/') + 1;

    AUTO_FREE char *head = xasprintf("%.*sHEAD", (int)(end - framed), framed);

    return !exists(archive, head) || !*end;
}

static bool is_above_wanted(const struct archive *archive, const struct record *record)
{
    strlist_for_each(path, &archive->paths)
        if (starts_with(path, record->path) && path[strlen(record->path)] == '/')
            return S_ISDIR(record->version.mode);
    return false;
}

static void add(struct choice *choice, const struct run *run, const struct record *record)
{
    *ARRAY_PUSH(choice->records, choice->count) = record;
    choice->run = run;
}

/* If its keeper was killed, any difference may be the job's doing. */
static void choose_replaced(const struct archive *archive, const struct run *run,
                            struct choice *choice)
{
    AUTO_HISTORIES struct histories histories = {0};
    size_t first = choice->count;
    bool has_wanted = false, is_replaced;

    journal_sort(&run->journal, &histories);
    array_for_each(history, histories.items, histories.count) {
        const struct record *owned = history_owned(history, &is_replaced);

        if (!owned || (!is_replaced && run->is_complete) ||
            !(archive_wants(archive, owned->path) || is_above_wanted(archive, owned)) ||
            !archive_differs(archive, owned) ||
            (owned->flags & RECORD_QUIET && !is_in_lost_repository(archive, owned)))
            continue;
        add(choice, run, owned);
        has_wanted |= archive_wants(archive, owned->path);
    }
    choice->count = has_wanted ? choice->count : first;
}

/* The newest of a file that was named, or of any that has the id. */
static void choose_version(const struct archive *archive, const struct run *run, const char *id,
                           struct choice *choice)
{
    for (size_t i = run->journal.count; i-- > 0;) {
        const struct record *record = &run->journal.records[i];
        AUTO_FREE char *hex = version_hex(&record->version);
        bool is_wanted = record->type == RECORD_VERSION && version_is_copied(&record->version) &&
                         (id ? starts_with(hex, id) && archive_wants(archive, record->path)
                             : strlist_has(&archive->paths, record->path) &&
                                   record->flags & RECORD_BY_JOB && !exists(archive, record->path));

        array_for_each(chosen, choice->records, choice->count)
            is_wanted &= !same_string((*chosen)->path, record->path);
        if (is_wanted)
            add(choice, run, record);
    }
}

static bool is_meant(const struct run *run, const struct wish *wish)
{
    return wish->run ? same_string(run->name, wish->run)
                     : wish->copy || !starts_with(run->name, RUN_OF_RESTORE);
}

int archive_choose(const struct archive *archive, const struct wish *wish, struct choice *choice,
                   struct error *error)
{
    const struct runs *runs = &archive->runs;
    bool has_run = false;

    if (wish->copy && strlen(wish->copy) < ID_DIGITS_MIN)
        return error_set(error, EINVAL, "--copy takes at least %d digits of an id", ID_DIGITS_MIN);
    array_for_each(run, runs->items, runs->count) {
        if (!is_meant(run, wish) || choice->count || (has_run && !*wish->paths && !wish->copy))
            continue;
        has_run = true;
        if (!wish->copy)
            choose_replaced(archive, run, choice);
    }
    array_for_each(run, runs->items, runs->count)
        if (is_meant(run, wish))
            choose_version(archive, run, wish->copy, choice);
    if (wish->run && !has_run)
        return error_set(error, ENOENT,
                         "no run named %s has kept copies of %s.\n  `liveguard-bpf restore --list` "
                         "shows those that have.",
                         wish->run, archive->root);
    if (wish->copy && !choice->count)
        return error_set(
            error, ENOENT,
            "no copy there has the id %s.\n  `liveguard-bpf restore --list` shows them.",
            wish->copy);
    return 0;
}
