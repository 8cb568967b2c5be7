#include "subjects/work/ledger.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <xxhash.h>

#include "base/file.h"
#include "spec/hashes.h"
#include "subjects/work/settings.h"

static unsigned long hash_path(const void *path)
{
    return XXH3_64bits(path, strlen(path));
}

static int is_same_path(const void *one, const void *other)
{
    return same_string(one, other);
}

struct lh_table *table_of_paths(int size, lh_entry_free_fn *release)
{
    return must_exist(lh_table_new(size, release, hash_path, is_same_path));
}

static void free_item(struct lh_entry *entry)
{
    struct item *item = lh_entry_v(entry);

    free(item->path);
    free(item);
}

void ledger_init(struct ledger *ledger, const struct spec *spec, const struct mounts *mounts,
                 const struct run_head *head)
{
    *ledger = (struct ledger){
        .spec = spec,
        .mounts = mounts,
        .items = table_of_paths(BUFSIZ, free_item),
        .store = store_at(TEXT_OF(spec, store)),
        .head = *head,
        .journal = -1,
    };
    ledger->shelf = store_shelf(&ledger->store, head->root);
    sorting_init(&ledger->sorting, spec, mounts, head->root);
}

void ledger_free(struct ledger *ledger)
{
    sorting_free(&ledger->sorting);
    lh_table_free(ledger->items);
    free(ledger->pending);
    store_free(&ledger->store);
    free(ledger->shelf);
    cleanup_close(&ledger->journal);
    text_free(&ledger->unwritten);
}

struct item *ledger_find(const struct ledger *ledger, const char *path)
{
    void *item;

    return lh_table_lookup_ex(ledger->items, path, &item) ? item : NULL;
}

struct item *ledger_parent(struct ledger *ledger, const struct item *item)
{
    if (same_string(item->path, ledger->head.root))
        return NULL;

    AUTO_FREE char *parent = path_parent(item->path);

    return ledger_get(ledger, parent);
}

static uint64_t place_of(struct ledger *ledger, const struct item *item)
{
    const struct item *parent = ledger_parent(ledger, item);

    if (!parent || strlist_has(&ledger->sorting.mounted, item->path))
        return hash_place(ledger->mounts, item->path);
    return lg_place_child(parent->place, hash_whole_name(basename(item->path)));
}

struct item *ledger_get(struct ledger *ledger, const char *path)
{
    struct item *item = ledger_find(ledger, path);

    if (item)
        return item;
    item = xcalloc(1, sizeof(*item));
    item->path = xstrdup(path);
    item->place = place_of(ledger, item);
    if (lh_table_insert(ledger->items, item->path, item) < 0)
        must_exist(NULL);
    return item;
}

bool ledger_job_made(struct ledger *ledger, const struct item *item)
{
    while (item && !item->job_made_name && !item->job_moved_name)
        item = ledger_parent(ledger, item);
    return item && item->job_made_name;
}

void ledger_list_pending(struct ledger *ledger, struct item *item)
{
    if (!item->is_listed)
        *ARRAY_PUSH(ledger->pending, ledger->pending_count) = item;
    item->is_listed = true;
}

void ledger_tidy(struct ledger *ledger)
{
    size_t left = 0;

    array_for_each(at, ledger->pending, ledger->pending_count) {
        struct item *item = *at;

        item->is_listed = item->is_stale || item->due || item->look_again;
        if (item->is_listed)
            ledger->pending[left++] = item;
        else if (!item->seen.mode && !item->owned.mode && !item->hold && !item->is_made)
            lh_table_delete(ledger->items, item->path);
    }
    ledger->pending_count = left;
}

bool item_is_history(const struct item *item)
{
    return strstr(item->path, "/.git/") || ends_with(item->path, "/.git");
}

bool item_is_quiet(const struct item *item)
{
    return item->is_clean || item_is_history(item);
}

int ledger_open_store(struct ledger *ledger)
{
    int r = store_open(&ledger->store, true, &ledger->store_failure);

    if (r == 0 && ledger->journal < 0 &&
        (r = ledger->journal = run_open(ledger->shelf, &ledger->head)) < 0)
        error_set(&ledger->store_failure, r, "cannot write in %s: %s", ledger->store.path,
                  strerror(-r));
    return r < 0 ? r : 0;
}

void ledger_record(struct ledger *ledger, enum record_type type, const struct item *item,
                   const struct version *version)
{
    bool is_owners = version == &item->owned;

    journal_encode(&ledger->unwritten,
                   &(struct record){
                       .type = type,
                       .flags = (type == RECORD_VERSION && !is_owners ? RECORD_BY_JOB : 0) |
                                (item->left_by_test ? RECORD_LEFT_BY_TEST : 0) |
                                (item_is_quiet(item) ? RECORD_QUIET : 0),
                       .time = time(NULL),
                       .version = version ? *version : (struct version){.mode = 0},
                       .path = sorting_inner(&ledger->sorting, item->path),
                   });
}

/* What does not fit waits for the next try. */
int ledger_flush(struct ledger *ledger)
{
    if (!ledger->unwritten.length)
        return 0;

    int r = ledger_open_store(ledger);

    if (r == 0)
        r = journal_append(ledger->journal, &ledger->unwritten);
    if (r == 0)
        text_free(&ledger->unwritten);
    return r;
}
