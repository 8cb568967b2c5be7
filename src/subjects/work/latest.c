#include "subjects/work/latest.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "subjects/git/git.h"
#include "subjects/work/git_status.h"
#include "subjects/work/settings.h"

void latest_read(const struct ledger *ledger, struct latest *latest)
{
    AUTO_FREE char *file = path_join(ledger->shelf, "latest");
    struct journal *journal = &latest->journal;

    if (journal_read(file, journal) < 0)
        return;
    latest->versions = table_of_paths((int)journal->count * 2, NULL);
    array_for_each(record, journal->records, journal->count)
        if (record->type == RECORD_VERSION &&
            lh_table_insert(latest->versions, record->path, record) < 0)
            must_exist(NULL);
}

void latest_free(struct latest *latest)
{
    journal_free(&latest->journal);
    if (latest->versions)
        lh_table_free(latest->versions);
}

const struct record *latest_find(const struct latest *latest, const char *inner,
                                 const struct version *now)
{
    void *record;

    return latest->versions && lh_table_lookup_ex(latest->versions, inner, &record) &&
                   ((struct record *)record)->version.stamp == now->stamp
               ? record
               : NULL;
}

static uint64_t index_stamp(const char *root)
{
    AUTO_FREE char *linked = NULL;
    struct version index;

    if (git_follow_pointer(root, ".git", "gitdir: ", &linked, &(struct error){0}) < 0)
        return 0;

    AUTO_FREE char *path = linked ? path_join(linked, "index") : path_join(root, ".git/index");

    version_of_path(path, &index);
    return index.stamp;
}

void latest_list_overlooked(const struct ledger *ledger, const struct latest *latest,
                            struct overlooked *overlooked)
{
    const char *root = ledger->head.root;
    bool is_known = false;

    overlooked->index_stamp = index_stamp(root);
    array_for_each(record, latest->journal.records, latest->journal.count) {
        is_known |=
            record->type == RECORD_INDEX && record->version.stamp == overlooked->index_stamp;
        if (is_known && record->type == RECORD_OVERLOOKED)
            strlist_push(&overlooked->paths, path_join(root, record->path));
    }
    if (!is_known && overlooked->index_stamp &&
        git_list_overlooked(root, &overlooked->paths, &(struct error){0}) < 0)
        overlooked->index_stamp = 0;
}

static void encode_item(const struct ledger *ledger, const struct item *item,
                        const struct latest *theirs, struct text *bytes)
{
    struct record record = {RECORD_VERSION, .version = item->seen,
                            .path = sorting_inner(&ledger->sorting, item->path)};
    /* Another run in the same tree has taken this one's files for a person's, or the reverse. */
    const struct record *other = latest_find(theirs, record.path, &item->seen);
    bool is_tests = item->by_job ? !keeps_jobs_work(ledger->spec) : item->left_by_test;

    if (!item->seen.mode || S_ISDIR(item->seen.mode) || item->is_rebuilt)
        return;
    record.flags = (is_tests ? RECORD_LEFT_BY_TEST : 0) | (item->is_made ? RECORD_MADE : 0) |
                   (other ? other->flags : 0);
    /* Setting an ACL, as `cp -a` does, changes the stamp after the keeper's last look. */
    if (item->is_made && item->by_job && version_of_path(item->path, &record.version) == 0 &&
        record.version.look != item->seen.look)
        return;
    if (record.flags || version_is_copied(&record.version))
        journal_encode(bytes, &record);
}

/* A journal that would differ only in its head is left as it is, for half of its days. */
static bool is_current(const struct journal *old, const struct text *bytes, size_t head_bytes)
{
    struct record head;
    size_t body_bytes = bytes->length - head_bytes;

    if (!old->count || old->bytes.length != bytes->length)
        return false;
    head = *old->records;
    return head.time - time(NULL) > time(NULL) - (int64_t)(head.version.stamp / 1000000000) &&
           memcmp(old->bytes.data + head_bytes, bytes->data + head_bytes, body_bytes) == 0;
}

void latest_write(struct ledger *ledger, const struct overlooked *overlooked)
{
    AUTO_FREE char *file = path_join(ledger->shelf, "latest");
    AUTO_LATEST struct latest theirs = {0};
    AUTO_TEXT struct text bytes = {0};
    struct run_head head = ledger->head;

    head.name = head.address = "";
    run_encode_head(&bytes, &head);

    size_t head_bytes = bytes.length;

    latest_read(ledger, &theirs);
    ledger_for_each(item, ledger) encode_item(ledger, item, &theirs, &bytes);
    if (bytes.length == head_bytes && ledger->store.objects < 0)
        return;
    journal_encode(&bytes,
                   &(struct record){RECORD_INDEX, .version.stamp = overlooked->index_stamp});
    strlist_for_each(path, &overlooked->paths)
        journal_encode(&bytes, &(struct record){RECORD_OVERLOOKED,
                                                .path = sorting_inner(&ledger->sorting, path)});
    if (!is_current(&theirs.journal, &bytes, head_bytes) &&
        store_open(&ledger->store, true, &ledger->store_failure) == 0 &&
        store_make_directory(ledger->shelf) == 0 && journal_replace(file, &bytes) < 0)
        errno = 0;
}
