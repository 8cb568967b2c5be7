#include "subjects/work/sweep.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "base/json.h"
#include "subjects/work/runs.h"

#define SWEEP_SECONDS 86400
#define SWEEP_BYTES (4 << 20)

struct sweep {
    json_object *wanted; /* the names of the objects that stay */
    int64_t spare_bytes; /* what is left of the current tree's share */
};

static void want(struct sweep *sweep, const struct record *record, bool is_firm)
{
    AUTO_FREE char *name = version_hex(&record->version);

    if (record->type != RECORD_VERSION || json_get(sweep->wanted, name))
        return;
    if (!is_firm && (sweep->spare_bytes -= record->version.size) < 0)
        return;
    json_set_bool(sweep->wanted, name, true);
}

/* A run that has not ended may yet lose any of its owners' last versions. */
static void want_firm_versions(struct sweep *sweep, const struct run *run)
{
    AUTO_HISTORIES struct histories histories = {0};

    journal_sort(&run->journal, &histories);
    array_for_each(history, histories.items, histories.count) {
        const struct record *owned = NULL;

        for (size_t i = 0; i < history->count; i++) {
            const struct record *record = history->records[i];

            if (owned && record->type == RECORD_CHANGED && !(owned->flags & RECORD_LEFT_BY_TEST))
                want(sweep, owned, true);
            if (record->type != RECORD_CHANGED && !(record->flags & RECORD_BY_JOB))
                owned = record;
        }
        if (owned && !run_has_ended(run))
            want(sweep, owned, true);
    }
}

static bool remove_if_expired(const struct run *run)
{
    if (run->journal.records->time > time(NULL))
        return false;

    AUTO_CLOSE int file = open(run->file, O_RDWR | O_CLOEXEC);

    return flock(file, LOCK_EX | LOCK_NB) == 0 && unlink(run->file) == 0;
}

/* It also says what tests have made, so it outlasts its objects for as long as the tree does. */
static void want_latest(struct sweep *sweep, const char *shelf)
{
    AUTO_FREE char *file = path_join(shelf, "latest");
    AUTO_JOURNAL struct journal latest = {0};

    if (journal_read(file, &latest) < 0)
        return;
    if (latest.records->time > time(NULL)) {
        array_for_each(record, latest.records, latest.count)
            want(sweep, record, true);
    } else if (access(latest.records->path, F_OK) < 0 && errno == ENOENT) {
        unlink(file);
    }
}

static bool sweep_shelf(struct sweep *sweep, const char *shelf)
{
    AUTO_FREE char *directory = path_join(shelf, "runs");
    AUTO_RUNS struct runs runs = {0};

    if (runs_read(shelf, &runs, &(struct error){0}) < 0)
        return false;
    want_latest(sweep, shelf);
    sweep->spare_bytes = runs.count ? runs.items->journal.records->version.size : 0;
    array_for_each(run, runs.items, runs.count) {
        if (remove_if_expired(run))
            continue;
        want_firm_versions(sweep, run);
        for (size_t i = run->journal.count; i-- > 0;)
            want(sweep, &run->journal.records[i], false);
    }
    if (rmdir(directory) == 0)
        rmdir(shelf);
    return true;
}

void store_sweep(struct store *store)
{
    AUTO_FREE char *trees = path_join(store->path, "trees");
    AUTO_FREE char *objects = path_join(store->path, "objects");
    AUTO_JSON json_object *wanted = json_object_new_object();
    AUTO_STRLIST struct strlist shelves = {0};
    AUTO_STRLIST struct strlist names = {0};
    struct sweep sweep = {.wanted = wanted};

    if (flock(store->lock, LOCK_EX | LOCK_NB) < 0)
        return;

    bool knows_all = file_list(trees, &shelves) == 0;

    strlist_for_each(name, &shelves) {
        AUTO_FREE char *shelf = path_join(trees, name);

        knows_all &= sweep_shelf(&sweep, shelf);
    }
    if (knows_all && file_list(objects, &names) == 0)
        strlist_for_each(name, &names)
            if (!json_get(wanted, name))
                unlinkat(store->objects, name, 0);
    futimens(store->lock, NULL);
    store->added = 0;
    store_unlock(store);
}

bool store_sweep_is_due(const struct store *store)
{
    struct stat status;

    return fstat(store->lock, &status) == 0 &&
           (store->added > SWEEP_BYTES || time(NULL) - status.st_mtime > SWEEP_SECONDS);
}
