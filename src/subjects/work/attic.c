#include "subjects/work/attic.h"

#include <string.h>
#include <sys/stat.h>

#include "base/file.h"
#include "base/json.h"
#include "policy/paths.h"
#include "subjects/work/protocol.h"

#define ID_DIGITS_MIN 4

void attic_free(struct attic *attic)
{
    store_free(&attic->store);
    free(attic->root);
    free(attic->shelf);
    runs_free(&attic->runs);
    strlist_free(&attic->paths);
}

/* The last name stays as it is, since it may be a symlink that the job left. */
static int resolve(const char *typed, char **path, struct error *error)
{
    AUTO_FREE char *plain = xasprintf("%s%s", *typed == '~' ? "./" : "", typed);

    return policy_path(plain, NULL, NULL, path, error);
}

static bool find_shelf(struct attic *attic, const char *path)
{
    for (replace_string(&attic->root, xstrdup(path));;
         replace_string(&attic->root, path_parent(attic->root))) {
        replace_string(&attic->shelf, store_shelf(&attic->store, attic->root));
        if (access(attic->shelf, F_OK) == 0)
            return true;
        if (same_string(attic->root, "/"))
            return false;
    }
}

/* A path is taken as typed if it can be, or a symlink that the job left would lead elsewhere. */
static int add_path(struct attic *attic, const char *typed, struct error *error)
{
    AUTO_FREE char *path = NULL;
    int r = resolve(typed, &path, error);

    if (r < 0)
        return r;

    AUTO_FREE char *real = path_future(path);

    if (!attic->paths.count && !find_shelf(attic, path) && !find_shelf(attic, real))
        return error_set(error, ENOENT, "no run has kept copies of %s", path);
    if (!path_within(path, attic->root))
        replace_string(&path, TAKE(real));
    if (!path_within(path, attic->root))
        return error_set(error, EINVAL, "%s is not in %s", path, attic->root);
    strlist_add(&attic->paths, path + strlen(attic->root) + !same_string(path, attic->root));
    return 0;
}

/* In a worktree that a run around it has covered, only that worktree is meant. */
static int add_current_checkout(struct attic *attic, struct error *error)
{
    AUTO_FREE char *directory = NULL;
    AUTO_FREE char *checkout = NULL;
    int r = policy_current_directory(&directory, error);

    if (r == 0)
        r = policy_checkout_root(directory, &checkout, error);
    if (r == 0 && !find_shelf(attic, directory))
        return error_set(error, ENOENT, "no run has kept copies of %s", checkout ?: directory);
    if (r == 0 && checkout && path_within(checkout, attic->root) &&
        !same_string(checkout, attic->root))
        return add_path(attic, checkout, error);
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

int attic_open(struct attic *attic, const struct wish *wish, struct error *error)
{
    AUTO_USER struct user user = {0};
    AUTO_JSON json_object *live = json_object_new_object();
    int r = user_caller(&user, error);
    AUTO_FREE char *path = r == 0 ? store_locate(&user) : NULL;

    *attic = (struct attic){.store = store_at(path)};
    if (r == 0)
        r = user_become(&user, error);
    if (r == 0 && (r = store_open(&attic->store, false, error)) == -ENOENT)
        r = 0;
    for (char *const *typed = wish->paths; r == 0 && *typed; typed++)
        r = add_path(attic, *typed, error);
    if (r == 0 && !*wish->paths)
        r = add_current_checkout(attic, error);
    if (r < 0)
        return r;
    store_lock(&attic->store);
    r = runs_read(attic->shelf, &attic->runs, error);
    array_for_each(run, attic->runs.items, attic->runs.count)
        json_set_bool(live, run->file, keeper_catches_up(run));
    runs_free(&attic->runs);
    if (r == 0)
        r = runs_read(attic->shelf, &attic->runs, error);
    array_for_each(run, attic->runs.items, attic->runs.count)
        run->is_complete = run_has_ended(run) || json_get_bool(live, run->file);
    return r;
}

bool attic_wants(const struct attic *attic, const char *inner)
{
    strlist_for_each(path, &attic->paths)
        if (!*path || same_string(inner, path) ||
            (starts_with(inner, path) && inner[strlen(path)] == '/'))
            return true;
    return !attic->paths.count;
}

bool attic_differs(const struct attic *attic, const struct record *record)
{
    AUTO_FREE char *path = path_join(attic->root, record->path);

    return record->type == RECORD_VERSION && *record->path &&
           !version_is_at(&record->version, path);
}

static bool exists(const struct attic *attic, const char *inner)
{
    AUTO_FREE char *path = path_join(attic->root, inner);

    return lstat(path, &(struct stat){0}) == 0;
}

/* A repository that still works has moved on, and must not get parts of its past. */
static bool is_in_lost_repository(const struct attic *attic, const struct record *record)
{
    AUTO_FREE char *framed = xasprintf("/%s/", record->path);
    char *end = strstr(framed, "/.git/");

    if (exists(attic, record->path))
        return false;
    if (!end)
        return true;
    end += strlen("/.git/");
    if (starts_with(end, "worktrees/") && strchr(end + strlen("worktrees/"), '/'))
        end = strchr(end + strlen("worktrees/"), '/') + 1;

    AUTO_FREE char *head = xasprintf("%.*sHEAD", (int)(end - framed), framed);

    return !exists(attic, head) || !*end;
}

static bool is_above_wanted(const struct attic *attic, const struct record *record)
{
    strlist_for_each(path, &attic->paths)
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
static void choose_replaced(const struct attic *attic, const struct run *run, struct choice *choice)
{
    AUTO_HISTORIES struct histories histories = {0};
    size_t first = choice->count;
    bool has_wanted = false, is_replaced;

    journal_sort(&run->journal, &histories);
    array_for_each(history, histories.items, histories.count) {
        const struct record *owned = history_owned(history, &is_replaced);

        if (!owned || (!is_replaced && run->is_complete) ||
            !(attic_wants(attic, owned->path) || is_above_wanted(attic, owned)) ||
            !attic_differs(attic, owned) ||
            (owned->flags & RECORD_QUIET && !is_in_lost_repository(attic, owned)))
            continue;
        add(choice, run, owned);
        has_wanted |= attic_wants(attic, owned->path);
    }
    choice->count = has_wanted ? choice->count : first;
}

/* The newest of a file that was named, or of any that has the id. */
static void choose_version(const struct attic *attic, const struct run *run, const char *id,
                           struct choice *choice)
{
    for (size_t i = run->journal.count; i-- > 0;) {
        const struct record *record = &run->journal.records[i];
        AUTO_FREE char *hex = version_hex(&record->version);
        bool is_wanted = record->type == RECORD_VERSION && version_is_copied(&record->version) &&
                         (id ? starts_with(hex, id) && attic_wants(attic, record->path)
                             : strlist_has(&attic->paths, record->path) &&
                                   record->flags & RECORD_BY_JOB && !exists(attic, record->path));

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

int attic_choose(const struct attic *attic, const struct wish *wish, struct choice *choice,
                 struct error *error)
{
    const struct runs *runs = &attic->runs;
    bool has_run = false;

    if (wish->copy && strlen(wish->copy) < ID_DIGITS_MIN)
        return error_set(error, EINVAL, "--copy takes at least %d digits of an id", ID_DIGITS_MIN);
    array_for_each(run, runs->items, runs->count) {
        if (!is_meant(run, wish) || choice->count || (has_run && !*wish->paths && !wish->copy))
            continue;
        has_run = true;
        if (!wish->copy)
            choose_replaced(attic, run, choice);
    }
    array_for_each(run, runs->items, runs->count)
        if (is_meant(run, wish))
            choose_version(attic, run, wish->copy, choice);
    if (wish->run && !has_run)
        return error_set(error, ENOENT,
                         "no run named %s has kept copies of %s.\n  `liveguard-bpf restore --list` "
                         "shows those that have.",
                         wish->run, attic->root);
    if (wish->copy && !choice->count)
        return error_set(
            error, ENOENT,
            "no copy there has the id %s.\n  `liveguard-bpf restore --list` shows them.",
            wish->copy);
    return 0;
}
