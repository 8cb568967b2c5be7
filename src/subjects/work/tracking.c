#include "subjects/work/tracking.h"

#include <fcntl.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "subjects/work/copying.h"
#include "subjects/work/directory.h"
#include "subjects/work/holds.h"
#include "subjects/work/kernel.h"
#include "subjects/work/settings.h"

/* Most of what a job writes is gone or written again by then. */
#define JOBS_DELAY_MS 300
/* A person's file is copied at once, but no more often than this. */
#define INTERVAL_MS 300
#define CLOSING_MS 20
#define LOOKS_MAX 3
#define SEVERAL 2

static void make_stale(struct tracker *tracker, struct item *item, unsigned closes)
{
    item->is_stale = true;
    item->new_closes = MIN(item->new_closes + closes, SEVERAL);
    ledger_list_pending(&tracker->ledger, item);
}

void tracker_note_unknown(struct tracker *tracker, struct item *item)
{
    struct version now;

    if (version_of_path(item->path, &now) == 0 && now.stamp != item->seen.stamp)
        make_stale(tracker, item, SEVERAL);
}

static bool is_passed_over(const struct tracker *tracker, const char *path, bool is_directory)
{
    const struct sorting *sorting = &tracker->ledger.sorting;

    return sorting_is_free(sorting, path) || sorting_is_apart(sorting, path) ||
           (is_directory && sorting_is_rebuilt(sorting, path, true) &&
            !json_get(tracker->tracked_directories, path));
}

/* What was in it before its watch began has had no event. */
static void scan(struct tracker *tracker, const char *path, bool was_moved_by_job)
{
    AUTO_DIRECTORY struct directory directory = {0};

    watch_add(&tracker->watch, path);
    if (directory_read(path, true, &directory) < 0) {
        if (!ledger_get(&tracker->ledger, path)->by_job && keeps_copies(tracker->ledger.spec))
            holds_set(&tracker->ledger, ledger_get(&tracker->ledger, path),
                      LG_HOLD_TREE | LG_HOLD_UNREADABLE);
        return;
    }
    if (directory.is_cache && !json_get(tracker->tracked_directories, path))
        return;
    if (directory.is_repository)
        strlist_push(&directory.files, path_join(path, ".git"));
    strlist_add_all(&directory.files, &directory.directories);
    for (size_t i = 0; i < directory.files.count; i++) {
        const char *below = directory.files.items[i];

        if (is_passed_over(tracker, below,
                           i >= directory.files.count - directory.directories.count))
            continue;

        struct item *item = ledger_get(&tracker->ledger, below);

        item->counts_as_touched |= was_moved_by_job;
        item->was_moved |= was_moved_by_job;
        make_stale(tracker, item, 0);
    }
}

static void take_event(void *context, const char *path, uint32_t mask)
{
    struct tracker *tracker = context;
    const char *refs = tracker->refs_directory, *root = tracker->ledger.head.root;

    tracker->has_seen_changes = true;
    if (refs && path_within(path, refs) && !starts_with(path + strlen(refs), "/worktrees/")) {
        tracker->refs_are_stale = true;
        return;
    }
    if (same_string(path + strlen(root), "/.git") || is_passed_over(tracker, path, mask & IN_ISDIR))
        return;

    AUTO_FREE char *directory = ends_with(path, "/" CACHE_TAG) ? path_parent(path) : NULL;
    struct item *item = ledger_get(&tracker->ledger, path);

    if (directory && mask & IN_CREATE && ledger_get(&tracker->ledger, directory)->job_made_name)
        watch_drop(&tracker->watch, directory);
    if (mask & IN_ISDIR && mask & IN_MOVED_FROM)
        watch_drop(&tracker->watch, path);
    item->was_moved |= mask & IN_ISDIR && mask & IN_MOVE;
    item->needs_scan |= mask & IN_ISDIR && mask & (IN_CREATE | IN_MOVED_TO);
    make_stale(tracker, item, !!(mask & (IN_CLOSE_WRITE | IN_MOVED_TO)));
}

bool tracker_read_events(struct tracker *tracker)
{
    return watch_read(&tracker->watch, take_event, tracker);
}

/* A change to a name holds its directory's lock from our hook until it is done. Listing waits. */
static void await_changes_to_name(const char *path)
{
    AUTO_FREE char *parent = path_parent(path);
    AUTO_CLOSE int directory = open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

    getdents64(directory, &(char){0}, 1);
}

/* Returns the kernel's answer for `now`: the version that was there when it gave that. */
static unsigned observe(const struct ledger *ledger, const struct item *item, struct version *now)
{
    unsigned touched = item->counts_as_touched ? LG_KEEPER_TOUCHED : 0, answer = 0;
    struct version before;

    version_of_path(item->path, now);
    for (int i = 0; i < LOOKS_MAX; i++) {
        before = *now;
        answer =
            kernel_take_touch(ledger->guard, item->place, S_ISREG(now->mode) ? item->path : NULL);
        touched |= answer & LG_KEEPER_TOUCHED;
        if (touched)
            await_changes_to_name(item->path);
        version_of_path(item->path, now);
        if (now->stamp == before.stamp)
            break;
    }
    return answer | touched;
}

static void schedule(struct item *item, int64_t time)
{
    item->due = item->due ? MIN(item->due, time) : time;
}

/* With one close, no outsider can have written it too. */
static void take_jobs_version(struct ledger *ledger, struct item *item)
{
    bool is_alone = item->is_open || item->closes < SEVERAL;

    if (item->owned.mode && !item->is_replaced) {
        item->is_replaced = true;
        ledger_record(ledger, RECORD_CHANGED, item, NULL);
    }
    item->is_made = !keeps_jobs_work(ledger->spec) && !item->owned.mode && !item->hold &&
                    (item->is_made || (item->seen.mode && ledger_job_made(ledger, item)));
    if (!item->seen.mode || S_ISDIR(item->seen.mode) || item_is_quiet(item))
        return;
    if (keeps_jobs_work(ledger->spec) || item->owned.mode || !is_alone)
        schedule(item, clock_ms() + JOBS_DELAY_MS);
}

static void take_owners_version(struct ledger *ledger, struct item *item)
{
    item->is_made = item->left_by_test = item->is_clean = false;
    if (item->seen.mode) {
        schedule(item, MAX(1, item->copied_at + INTERVAL_MS));
        return;
    }
    if (item->owned.mode)
        ledger_record(ledger, RECORD_GONE, item, NULL);
    ledger->bytes -= item->is_reflink ? 0 : item->owned.size;
    item->owned = (struct version){0};
    item->is_replaced = item->is_sorted = false;
    holds_set(ledger, item, 0);
}

/* Those below a directory that has been moved have had no event of their own. */
static void follow_move(struct tracker *tracker, const struct item *directory, bool by_job)
{
    ledger_for_each(item, &tracker->ledger) if (item != directory && item->seen.mode &&
                                                path_within(item->path, directory->path))
    {
        item->counts_as_touched |= by_job;
        make_stale(tracker, item, 0);
    }
}

static void look_into(struct tracker *tracker, struct item *item, bool is_touched, bool is_new)
{
    if (item->was_moved && !item->counts_as_touched)
        follow_move(tracker, item, is_touched);
    /* The job's own repositories are rebuilt from where it cloned them, or are a test's. */
    if (S_ISDIR(item->seen.mode) && (is_new || item->needs_scan) &&
        !(is_touched && item_is_history(item)))
        scan(tracker, item->path, is_touched && item->was_moved);
}

static void look(struct tracker *tracker, struct item *item)
{
    struct ledger *ledger = &tracker->ledger;
    struct version now;
    unsigned answer = observe(ledger, item, &now), closes = item->new_closes;
    bool is_touched = answer & LG_KEEPER_TOUCHED;
    bool is_new = now.look != item->seen.look || (closes && now.stamp != item->seen.stamp);

    item->is_stale = false;
    item->new_closes = 0;
    item->is_open = answer & LG_KEEPER_OPEN;
    item->job_made_name = answer & LG_KEEPER_MADE;
    item->job_moved_name = answer & LG_KEEPER_MOVED;
    item->closes = is_new ? closes : MIN(item->closes + closes, SEVERAL);
    if (is_new) {
        item->seen = now;
        item->by_job = is_touched;
    }
    item->seen.stamp = now.stamp;
    look_into(tracker, item, is_touched, is_new);
    item->counts_as_touched = item->was_moved = item->needs_scan = false;
    if (is_new && !is_touched)
        take_owners_version(ledger, item);
    else if (item->by_job && (is_new || (closes && !version_is_copied(&item->seen))))
        take_jobs_version(ledger, item);
    /* The job has opened it to write, and has not. */
    else if (is_touched && item->kept == LG_KEPT_FILE && !item->is_replaced && !item->is_open)
        holds_mark_kept(ledger, item);
    /* The event of a close comes before the file counts as closed, and the touch must not stay. */
    item->look_again = item->is_open && is_touched && closes ? clock_ms() + CLOSING_MS : 0;
}

/* Looking may add more. */
static void look_at_stale(struct tracker *tracker, int64_t until)
{
    struct ledger *ledger = &tracker->ledger;

    for (bool found = true; found;) {
        found = false;
        for (size_t i = 0; i < ledger->pending_count; i++) {
            struct item *item = ledger->pending[i];

            if (!item->is_stale && !(item->look_again && item->look_again <= until))
                continue;
            look(tracker, item);
            found = true;
        }
    }
}

void tracker_settle(struct tracker *tracker, int64_t until)
{
    struct ledger *ledger = &tracker->ledger;
    AUTO_FREE struct item **due = NULL;
    size_t count = 0;

    /* A copy is of what the last look saw, and a retry has had no event to bring one. */
    array_for_each(item, ledger->pending, ledger->pending_count)
        (*item)->is_stale |= (*item)->due && (*item)->due <= until;
    look_at_stale(tracker, until);
    array_for_each(item, ledger->pending, ledger->pending_count)
        if ((*item)->due && (*item)->due <= until)
            *ARRAY_PUSH(due, count) = *item;
    copying_sort(ledger, due, count);
    store_lock(&ledger->store);
    array_for_each(item, due, count)
        copying_keep(ledger, *item, NULL);
    copying_commit(ledger, due, count);
    store_unlock(&ledger->store);
    ledger_tidy(ledger);
}

int64_t tracker_next_due(const struct tracker *tracker)
{
    int64_t next = INT64_MAX;

    array_for_each(item, tracker->ledger.pending, tracker->ledger.pending_count)
        next = MIN(next, MIN((*item)->due ?: INT64_MAX, (*item)->look_again ?: INT64_MAX));
    return next;
}
