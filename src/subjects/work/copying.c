#include "subjects/work/copying.h"

#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/json.h"
#include "policy/paths.h"
#include "subjects/work/abi.h"
#include "subjects/work/git_status.h"
#include "subjects/work/holds.h"
#include "subjects/work/settings.h"

#define ITEMS_MAX 250000
#define MISSES_MAX 2
#define RETRY_SOON_MS 200
#define RETRY_MS 5000

static void ask_whether_tracked(struct ledger *ledger, const char *tree, json_object *paths)
{
    AUTO_STRLIST struct strlist doubtful = {0};
    AUTO_STRLIST struct strlist tracked = {0};

    json_for_each(path, paths)
        strlist_add(&doubtful, json_object_get_string(path));
    /* Without an answer, a copy is the safe side for one kind, and a hold for the other. */
    if (git_list_tracked(tree, &doubtful, &tracked, &(struct error){0}) < 0)
        strlist_for_each(path, &doubtful)
            ledger_get(ledger, path)->is_rebuilt = false;
    strlist_for_each(path, &tracked) {
        struct item *item = ledger_find(ledger, path);

        if (item)
            item->is_rebuilt = item->is_precious = false;
    }
}

void copying_sort(struct ledger *ledger, struct item *const *items, size_t count)
{
    AUTO_JSON json_object *by_tree = json_object_new_object();

    array_for_each(at, items, count) {
        struct item *item = *at;
        AUTO_FREE char *tree = NULL;

        if (item->is_sorted || !item->seen.mode || S_ISDIR(item->seen.mode))
            continue;
        item->is_precious = sorting_is_precious(&ledger->sorting, item->path);
        item->is_rebuilt =
            !item->is_precious && (sorting_is_rebuilt(&ledger->sorting, item->path, false) ||
                                   sorting_is_compiled(item->path));
        /* A build would have git asked all the time, about files that are only the job's. */
        item->is_sorted = !item->by_job;
        if (!item->is_sorted || !(item->is_precious || item->is_rebuilt))
            continue;

        AUTO_FREE char *directory = path_parent(item->path);

        if (policy_checkout_root(directory, &tree, &(struct error){0}) == 0 && tree &&
            path_within(tree, ledger->head.root))
            json_push(json_get(by_tree, tree) ?: json_set(by_tree, tree, json_object_new_array()),
                      json_object_new_string(item->path));
    }
    json_object_object_foreach(by_tree, top, paths)
        ask_whether_tracked(ledger, top, paths);
}

static void own(struct ledger *ledger, struct item *item, bool is_reflink)
{
    ledger->bytes += (is_reflink ? 0 : item->seen.size) - (item->is_reflink ? 0 : item->owned.size);
    item->is_reflink = is_reflink;
    item->owned = item->seen;
    item->is_replaced = false;
    ledger_record(ledger, RECORD_VERSION, item, &item->owned);
}

/* So that they come back with their modes. */
static void own_directories_above(struct ledger *ledger, struct item *item)
{
    while ((item = ledger_parent(ledger, item)) && !item->owned.mode &&
           version_of_path(item->path, &item->seen) == 0 && S_ISDIR(item->seen.mode))
        own(ledger, item, false);
}

static unsigned reason_for(const struct ledger *ledger, const struct item *item, int failure)
{
    switch (failure) {
    case -EFBIG:
        return item->seen.size > NUMBER_OF(ledger->spec, file_max) ? LG_HOLD_TOO_BIG
                                                                   : LG_HOLD_NO_ROOM;
    case -ESTALE:
        return LG_HOLD_UNSTEADY;
    case -EACCES:
        return LG_HOLD_UNREADABLE;
    case -ENOSPC:
    case -EDQUOT:
        return LG_HOLD_DISK_FULL;
    default:
        return LG_HOLD_NO_STORE;
    }
}

static void do_without_copy(struct ledger *ledger, struct item *item, unsigned reason)
{
    if (reason == LG_HOLD_UNSTEADY || reason == LG_HOLD_DISK_FULL) {
        item->misses = MIN(item->misses + 1, UINT8_MAX - 1);
        item->due = clock_ms() + (reason == LG_HOLD_UNSTEADY ? RETRY_SOON_MS : RETRY_MS);
        ledger_list_pending(ledger, item);
    }
    /* Before the job starts, there is no second try. */
    if (reason == LG_HOLD_UNSTEADY && item->misses < MISSES_MAX && ledger->guard)
        return;
    if (!item->by_job && !item->is_clean && !S_ISDIR(item->seen.mode))
        holds_set(ledger, item, reason);
}

/* Returns as store_put() does. */
static int copy(struct ledger *ledger, struct item *item, const struct version *known)
{
    int64_t room = NUMBER_OF(ledger->spec, checkout_max) - ledger->bytes +
                   (item->is_reflink ? 0 : item->owned.size);
    int64_t size_max = MIN(NUMBER_OF(ledger->spec, file_max), item->by_job ? INT64_MAX : room);
    bool was_open = ledger->store.objects >= 0;
    int r = ledger_open_store(ledger);

    if (!was_open)
        store_lock(&ledger->store);
    if (r < 0)
        return r == -EACCES ? -EROFS : r;
    if (lh_table_length(ledger->items) > ITEMS_MAX)
        return -EFBIG;
    if (known && known->stamp == item->seen.stamp && store_has(&ledger->store, known) &&
        known->size <= size_max) {
        memcpy(item->seen.id, known->id, VERSION_ID_BYTES);
        return 0;
    }
    return store_put(&ledger->store, item->path, size_max, &item->seen);
}

/* Returns whether that is enough: secrets are not copied without need. */
static bool hold_if_precious(struct ledger *ledger, struct item *item)
{
    if (!item->is_precious || item->by_job || ledger_job_made(ledger, item) ||
        !spec_rule_on(ledger->spec, LG_RULE_PRECIOUS))
        return false;
    holds_set(ledger, item, LG_HOLD_PRECIOUS);
    return !ledger->spec->audit;
}

void copying_keep(struct ledger *ledger, struct item *item, const struct version *known)
{
    item->due = 0;
    if (!item->seen.mode || item->is_rebuilt || hold_if_precious(ledger, item) ||
        !keeps_copies(ledger->spec))
        return;
    if (S_ISDIR(item->seen.mode)) {
        if (!item->by_job && item->owned.look != item->seen.look)
            own(ledger, item, false);
        return;
    }

    int r = copy(ledger, item, known);

    item->copied_at = clock_ms();
    if (r < 0) {
        do_without_copy(ledger, item, reason_for(ledger, item, r));
        return;
    }
    item->misses = 0;
    /* As after `git stash pop`, the job may have put back what it took. */
    if (item->by_job && !version_equals(&item->seen, &item->owned)) {
        ledger_record(ledger, RECORD_VERSION, item, &item->seen);
        return;
    }
    own(ledger, item, r);
    own_directories_above(ledger, item);
    if (item->hold != LG_HOLD_PRECIOUS)
        holds_set(ledger, item, 0);
    if (!item_is_quiet(item))
        holds_mark_kept(ledger, item);
}

void copying_commit(struct ledger *ledger, struct item *const *items, size_t count)
{
    /* Empty directories alone are not worth a store. */
    int r = ledger->store.objects >= 0 ? ledger_flush(ledger) : 0;

    for (size_t i = 0; r < 0 && i < count; i++)
        if (version_is_copied(&items[i]->seen))
            do_without_copy(ledger, items[i],
                            reason_for(ledger, items[i], r == -EACCES ? -EROFS : r));
}
