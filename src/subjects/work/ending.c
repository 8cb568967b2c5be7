#include "subjects/work/ending.h"

#include <string.h>
#include <sys/stat.h>
#include <time.h>

#include "base/file.h"
#include "subjects/work/directory.h"
#include "subjects/work/holds.h"
#include "subjects/work/protocol.h"
#include "subjects/work/refs.h"
#include "subjects/work/settings.h"
#include "subjects/work/sweep.h"

static void watch_below(struct watch *watch, const char *path)
{
    AUTO_DIRECTORY struct directory directory = {0};

    watch_add(watch, path);
    if (directory_read(path, false, &directory) == 0)
        strlist_for_each(below, &directory.directories)
            watch_below(watch, below);
}

static void record_refs(struct tracker *tracker, json_object *refs)
{
    json_object_object_foreach(refs, key, command) {
        if (json_object_equal(json_get(tracker->refs, key), command))
            continue;
        json_set(tracker->refs, key, json_object_get(command));
        journal_encode(&tracker->ledger.unwritten,
                       &(struct record){RECORD_REF, .time = time(NULL), .path = key,
                                        .note = json_object_get_string(command)});
    }
}

void ending_note_refs(struct tracker *tracker)
{
    static const char *const directories[] = {"refs", "reftable"};

    array_for_each(name, directories, ARRAY_SIZE(directories)) {
        AUTO_FREE char *path = path_join(tracker->refs_directory, *name);

        watch_below(&tracker->watch, path);
    }

    AUTO_JSON json_object *now = refs_read(tracker->ledger.head.root);

    tracker->refs_are_stale = false;
    record_refs(tracker, tracker->new_refs);
    if (now)
        record_refs(tracker, now);
    if (ledger_flush(&tracker->ledger) < 0)
        errno = 0;
}

void ending_list_changes(struct tracker *tracker, struct text *reply)
{
    ledger_for_each(item, &tracker->ledger)
    {
        if (!item->is_replaced || S_ISDIR(item->owned.mode) || item_is_quiet(item) ||
            version_is_at(&item->owned, item->path))
            continue;
        protocol_add(reply,
                     !item->seen.mode ? REPLY_DELETED
                     : S_ISREG(item->seen.mode) && !item->seen.size && item->owned.size
                         ? REPLY_EMPTIED
                         : REPLY_CHANGED,
                     item->path);
    }
}

/* A version that stood throughout needs no record: the file itself is there. */
static void encode_changes(const struct journal *journal, struct text *bytes)
{
    AUTO_HISTORIES struct histories histories = {0};
    AUTO_FREE bool *stays = xcalloc(journal->count, sizeof(*stays));

    journal_sort(journal, &histories);
    array_for_each(history, histories.items, histories.count) {
        const struct record *first = history->records[0];

        for (size_t i = 0; i < history->count; i++)
            stays[history->records[i] - journal->records] =
                history->count > 1 || first->flags & RECORD_BY_JOB;
    }
    for (size_t i = 0; i < journal->count; i++)
        if (stays[i])
            journal_encode(bytes, &journal->records[i]);
}

void ending_close_run(struct tracker *tracker)
{
    struct ledger *ledger = &tracker->ledger;
    AUTO_FREE char *file = run_file(ledger->shelf, &ledger->head);
    AUTO_FREE char *quiet = xasprintf("%s/runs/" RUN_QUIET, ledger->shelf);
    AUTO_JSON json_object *dropped = json_object_new_object();
    AUTO_JOURNAL struct journal journal = {0};
    AUTO_TEXT struct text bytes = {0};
    bool has_changes = false;

    ledger_for_each(item, ledger) has_changes |= item->is_replaced;
    latest_write(ledger, &tracker->overlooked);
    /* Without its end, `restore` takes the journal to lack some changes. */
    if ((!has_changes && access(ledger->shelf, F_OK) < 0) || ledger_flush(ledger) < 0 ||
        ledger_open_store(ledger) < 0)
        return;
    run_encode_head(&bytes, &ledger->head);

    size_t head_bytes = bytes.length;

    if (tracker->has_seen_changes || tracker->refs_directory) {
        if (journal_read(file, &journal) < 0)
            return;
        encode_changes(&journal, &bytes);
        refs_find_dropped(ledger->head.root, &journal, dropped);
    }
    json_object_object_foreach(dropped, key, command)
        journal_encode(&bytes, &(struct record){RECORD_REF, .path = key,
                                                .note = json_object_get_string(command)});

    bool is_quiet = bytes.length == head_bytes;

    journal_encode(&bytes, &(struct record){.type = RECORD_END});
    if (journal_replace(is_quiet ? quiet : file, &bytes) == 0 && is_quiet)
        unlink(file);
    cleanup_close(&ledger->journal);
    if (store_sweep_is_due(&ledger->store))
        store_sweep(&ledger->store);
}

/* The touches that the last keeper took are gone, so whatever differs counts as the job's. */
static void resume_item(struct tracker *tracker, const struct history *history)
{
    struct ledger *ledger = &tracker->ledger;
    bool is_replaced;
    const struct record *owned = history_owned(history, &is_replaced);

    if (!owned)
        return;

    AUTO_FREE char *path = path_join(ledger->head.root, owned->path);
    struct item *item = ledger_get(ledger, path);
    struct version now;

    item->seen = item->owned = owned->version;
    item->is_replaced = is_replaced;
    item->is_clean = owned->flags & RECORD_QUIET;
    item->counts_as_touched = version_of_path(path, &now) == 0 && now.look != item->seen.look;
    item->is_reflink = item->owned.size > NUMBER_OF(ledger->spec, file_max);
    ledger->bytes += item->is_reflink ? 0 : item->owned.size;
    if (!item_is_quiet(item) && !S_ISDIR(item->owned.mode) && !is_replaced)
        holds_mark_kept(ledger, item);
}

/* The guard gets its name after the first copies are taken. */
void ending_name_run(struct tracker *tracker)
{
    struct ledger *ledger = &tracker->ledger;

    if (ledger->journal >= 0)
        run_encode_head(&ledger->unwritten, &ledger->head);
}

void ending_resume_run(struct tracker *tracker)
{
    struct ledger *ledger = &tracker->ledger;
    AUTO_FREE char *file = run_file(ledger->shelf, &ledger->head);
    AUTO_JOURNAL struct journal journal = {0};
    AUTO_HISTORIES struct histories histories = {0};

    if (journal_read(file, &journal) < 0 || ledger_open_store(ledger) < 0 ||
        ftruncate(ledger->journal, (off_t)journal.bytes.length) < 0)
        return;
    journal_sort(&journal, &histories);
    array_for_each(history, histories.items, histories.count)
        resume_item(tracker, history);
}
