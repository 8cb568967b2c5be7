#include "subjects/work/intake.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "base/file.h"
#include "subjects/work/abi.h"
#include "subjects/work/copying.h"
#include "subjects/work/holds.h"
#include "subjects/work/latest.h"
#include "subjects/work/refs.h"
#include "subjects/work/settings.h"

static void enter(void *watch, const char *directory)
{
    watch_add(watch, directory);
}

static bool may_have_reflinks(const struct ledger *ledger)
{
    const struct mount *tree = mounts_find(ledger->mounts, ledger->head.root);
    const struct mount *store = mounts_find(ledger->mounts, ledger->store.path ?: "/");
    struct statfs system;

    return tree && store && tree->device == store->device &&
           statfs(ledger->head.root, &system) == 0 &&
           (system.f_type == BTRFS_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC);
}

static int survey(struct tracker *tracker, struct work *work, struct error *error)
{
    const struct ledger *ledger = &tracker->ledger;
    bool has_limit = keeps_copies(ledger->spec) && !may_have_reflinks(ledger);

    work->sorting = &ledger->sorting;
    work->wants_data = true;
    work->file_max = NUMBER_OF(ledger->spec, file_max);
    work->bytes_max = has_limit ? NUMBER_OF(ledger->spec, checkout_max) : INT64_MAX;
    work->enter = enter;
    work->context = &tracker->watch;

    int r = work_survey(work, error);

    json_cleanup(&tracker->tracked_directories);
    tracker->tracked_directories = TAKE(work->tracked_directories);
    return r;
}

/* Returns NULL for a directory that can only be held. */
static struct item *take_in(struct ledger *ledger, const struct work_file *file)
{
    struct item *item = ledger_get(ledger, file->path);

    if (file->flags & (WORK_TOO_MUCH | WORK_UNREADABLE)) {
        if (keeps_copies(ledger->spec))
            holds_set(ledger, item,
                      LG_HOLD_TREE |
                          (file->flags & WORK_TOO_MUCH ? LG_HOLD_NO_ROOM : LG_HOLD_UNREADABLE));
        return NULL;
    }
    item->is_sorted = true;
    item->is_clean = file->flags & WORK_CLEAN && (!item->owned.mode || item->is_clean);
    item->is_precious = !(file->flags & WORK_TRACKED) && !S_ISDIR(file->version.mode) &&
                        sorting_is_precious(&ledger->sorting, file->path);
    return item;
}

/* Where the room ends, a person's own work is in, and most files are. */
static int by_worth(const void *a, const void *b)
{
    const struct work_file *one = a, *other = b;
    int ranks[2];

    for (int i = 0; i < 2; i++) {
        unsigned flags = (i ? other : one)->flags;

        ranks[i] = flags & WORK_CLEAN ? 2 : !(flags & WORK_UNCOMMITTED);
    }
    return ranks[0] - ranks[1]
               ?: (one->version.size > other->version.size) -
                      (one->version.size < other->version.size);
}

static bool fits(const struct work *work)
{
    int64_t bytes = 0;

    array_for_each(file, work->files, work->count)
        bytes += file->version.size;
    return bytes <= work->bytes_max;
}

static void add_overlooked(struct tracker *tracker, struct work *work, const struct latest *latest)
{
    latest_list_overlooked(&tracker->ledger, latest, &tracker->overlooked);
    strlist_for_each(path, &tracker->overlooked.paths) {
        struct work_file file = {.flags = WORK_TRACKED};

        /* A sparse checkout has many that are not there. */
        if (version_of_path(path, &file.version) < 0 || !file.version.mode ||
            sorting_is_free(work->sorting, path))
            continue;
        file.path = xstrdup(path);
        *ARRAY_PUSH(work->files, work->count) = file;
    }
}

/* Returns its item, unless it is nobody's work. */
static struct item *keep_first(struct ledger *ledger, const struct work_file *file,
                               const struct latest *latest)
{
    const struct record *known =
        latest_find(latest, sorting_inner(&ledger->sorting, file->path), &file->version);
    bool is_untracked_file = !(file->flags & WORK_TRACKED) && S_ISREG(file->version.mode);

    if (is_untracked_file && !(known && version_is_copied(&known->version)) &&
        sorting_is_compiled(file->path))
        return NULL;

    struct item *item = take_in(ledger, file);

    if (!item || !file->version.mode)
        return NULL;
    item->seen = file->version;
    item->left_by_test = known && known->flags & RECORD_LEFT_BY_TEST;
    item->is_made = known && known->flags & RECORD_MADE && !(file->flags & WORK_TRACKED);
    if (item->is_made)
        return NULL;
    copying_keep(ledger, item, known ? &known->version : NULL);
    return item;
}

int intake_first(struct tracker *tracker, struct strlist *uncommitted, struct error *error)
{
    struct ledger *ledger = &tracker->ledger;
    AUTO_WORK struct work work = {.needs_git = uncommitted};
    AUTO_LATEST struct latest latest = {0};
    AUTO_FREE struct item **kept = NULL;
    size_t count = 0;
    int r = survey(tracker, &work, error);

    if (r < 0)
        return r;
    if (store_open(&ledger->store, false, &(struct error){0}) == 0) {
        store_lock(&ledger->store);
        latest_read(ledger, &latest);
    }
    if (keeps_copies(ledger->spec))
        add_overlooked(tracker, &work, &latest);
    if (!fits(&work))
        qsort(work.files, work.count, sizeof(*work.files), by_worth);
    array_for_each(file, work.files, work.count) {
        struct item *item = keep_first(ledger, file, &latest);

        if (file->staged && tracker->refs_directory)
            refs_add_staged(tracker->new_refs, file->staged,
                            sorting_inner(&ledger->sorting, file->path));
        if (!item)
            continue;
        *ARRAY_PUSH(kept, count) = item;
        if (uncommitted && file->flags & WORK_UNCOMMITTED)
            strlist_add(uncommitted, file->path);
    }
    copying_commit(ledger, kept, count);
    store_unlock(&ledger->store);
    return 0;
}

void intake_again(struct tracker *tracker)
{
    struct ledger *ledger = &tracker->ledger;
    AUTO_WORK struct work work = {0};

    /* It fails only where it needs git. */
    if (survey(tracker, &work, &(struct error){0}) < 0)
        return;
    array_for_each(file, work.files, work.count) {
        struct item *item = take_in(ledger, file);

        if (item && !item->seen.mode && !(file->flags & WORK_TRACKED))
            item->is_sorted = false;
    }
    /* Nobody has counted who wrote them. */
    ledger_for_each(item, ledger) if (!(item->hold & LG_HOLD_TREE))
        tracker_note_unknown(tracker, item);
}
