#include "events/drain.h"

#include <fcntl.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/encode.h"
#include "events/log.h"
#include "kernel/record.h"
#include "kernel/ring.h"

struct drain {
    const struct engine *engine;
    json_object *records[LG_GUARDS_MAX]; /* read when first needed */
    struct lg_guard *log_owner;
    int log;
};

static void drain_free(struct drain *drain)
{
    for (size_t i = 0; i < LG_GUARDS_MAX; i++)
        json_cleanup(&drain->records[i]);
    cleanup_close(&drain->log);
}

static json_object *record_of(struct drain *drain, const struct lg_guard *guard)
{
    json_object **record = &drain->records[lg_slot_of(guard->ledger.id)];

    if (!*record)
        *record = record_read(LG_LAYOUT, guard->ledger.name);
    return *record;
}

/* Returns the size of the guard's log, which is then open, or -1. */
static off_t use_log(struct drain *drain, struct lg_guard *guard)
{
    if (drain->log_owner != guard || drain->log < 0) {
        cleanup_close(&drain->log);
        drain->log_owner = guard;
        drain->log =
            log_open(guard->ledger.name, 0, O_WRONLY | O_CREAT | O_APPEND, &(struct error){0});
    }
    return drain->log < 0 ? -1 : lseek(drain->log, 0, SEEK_END);
}

/* Completes the append in the journal if all of it reached the log, and otherwise takes it back. */
static bool settle(struct drain *drain, struct lg_guard *guard)
{
    struct lg_journal *journal = &guard->ledger.journal;
    off_t size = journal->length ? use_log(drain, guard) : 0;
    bool is_whole = size >= (off_t)(journal->log_size + journal->length);

    if (is_whole)
        guard->ledger.tally = journal->after;
    else if (size > (off_t)journal->log_size && ftruncate(drain->log, (off_t)journal->log_size) < 0)
        log_rotate(guard->ledger.name);
    __atomic_store_n(&journal->pending, false, __ATOMIC_SEQ_CST);
    return is_whole;
}

static void begin(struct lg_guard *guard, off_t log_size, size_t length, struct lg_tally after)
{
    guard->ledger.journal = (struct lg_journal){false, log_size, length, after};
    __atomic_store_n(&guard->ledger.journal.pending, true, __ATOMIC_SEQ_CST);
}

/* Appends the event and sets the tally, both or neither. */
static bool append(struct drain *drain, struct lg_guard *guard, json_object *event,
                   struct lg_tally after)
{
    AUTO_TEXT struct text line = {0};
    off_t size = use_log(drain, guard);

    if (size >= LOG_ROTATE_BYTES) {
        log_rotate(guard->ledger.name);
        cleanup_close(&drain->log);
        size = use_log(drain, guard);
    }
    if (size < 0)
        return false;
    text_add(&line, json_line(event));
    text_add(&line, "\n");
    begin(guard, size, line.length, after);
    file_write_all(drain->log, line.data, line.length);
    return settle(drain, guard);
}

static void take_event(const struct lg_event *raw, size_t size, void *context)
{
    struct drain *drain = context;
    struct lg_guard *guard = &drain->engine->guards[lg_slot_of(raw->guard)];
    struct lg_tally after = guard->ledger.tally;

    /* The second case is a crash after the append, before the event had left the ring. */
    if (guard->ledger.id != raw->guard || guard->ledger.phase == LG_FREE ||
        after.last_number == raw->number)
        return;

    AUTO_JSON json_object *event = encode_kernel_event(record_of(drain, guard), raw, size);

    after.taken++;
    after.last_number = raw->number;
    if (append(drain, guard, event, after))
        return;
    after.unwritten++;
    begin(guard, 0, 0, after);
    settle(drain, guard);
}

static void report_losses(struct drain *drain, struct lg_guard *guard)
{
    struct lg_tally after = guard->ledger.tally;
    __u64 lost = guard->lost + after.unwritten;

    if (lost <= after.lost_logged)
        return;

    AUTO_JSON json_object *event = encode_lost(record_of(drain, guard), lost - after.lost_logged);

    after.lost_logged = lost;
    append(drain, guard, event, after);
}

int drain_events(const struct engine *engine, struct error *error)
{
    CLEANUP(drain_free) struct drain drain = {.engine = engine, .log = -1};

    if (!engine->loaded)
        return 0;
    engine_for_each_guard(guard, engine)
        if (guard->ledger.journal.pending)
            settle(&drain, guard);

    int r = ring_consume(engine, take_event, &drain, error);

    engine_for_each_guard(guard, engine)
        report_losses(&drain, guard);
    return r;
}

bool drain_add_event(struct lg_guard *guard, json_object *event)
{
    CLEANUP(drain_free) struct drain drain = {.log = -1};

    return append(&drain, guard, event, guard->ledger.tally);
}
