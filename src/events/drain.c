#include "events/drain.h"

#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>

#include "base/alloc.h"
#include "base/file.h"
#include "events/encode.h"
#include "events/log.h"
#include "events/readers.h"
#include "events/unlogged.h"
#include "kernel/record.h"
#include "kernel/ring.h"
#include "kernel/slot.h"
#include "kernel/tentative.h"
#include "sys/user.h"

struct drain {
    const struct enforcer *enforcer;
    struct spec *specs[LG_GUARDS_MAX]; /* read when first needed */
    const struct lg_guard *log_owner;
    int log;
};

static void drain_free(struct drain *drain)
{
    for (size_t i = 0; i < LG_GUARDS_MAX; i++)
        if (drain->specs[i]) {
            spec_free(drain->specs[i]);
            free(drain->specs[i]);
        }
    cleanup_close(&drain->log);
}

/* An event is worth logging even if its rule and path can no longer be named. */
static const struct spec *spec_of(struct drain *drain, struct guard guard)
{
    struct spec **spec = &drain->specs[lg_slot_of(guard.slot->ledger.id)];

    if (!*spec && record_read(guard, *spec = xcalloc(1, sizeof(**spec)), &(struct error){0}) < 0)
        (*spec)->name = xstrdup(guard.slot->ledger.name);
    return *spec;
}

/* Returns the size of the guard's log, which is then open, or -1. */
static off_t use_log(struct drain *drain, struct guard guard)
{
    if (drain->log_owner != guard.slot || drain->log < 0) {
        cleanup_close(&drain->log);
        drain->log_owner = guard.slot;
        drain->log =
            log_open(guard.slot->ledger.name, 0, O_WRONLY | O_CREAT | O_APPEND, &(struct error){0});
    }
    return drain->log < 0 ? -1 : lseek(drain->log, 0, SEEK_END);
}

/* Completes the append in the journal if all of it reached the log, and otherwise takes it back. */
static bool settle(struct drain *drain, struct guard guard)
{
    const struct lg_journal *journal = &guard.slot->ledger.journal;
    off_t size = journal->length ? use_log(drain, guard) : 0;
    bool is_whole = size >= (off_t)(journal->log_size + journal->length);

    if (!is_whole && size > (off_t)journal->log_size &&
        ftruncate(drain->log, (off_t)journal->log_size) < 0)
        log_rotate(guard.slot->ledger.name);
    slot_close_journal(guard, is_whole);
    return is_whole;
}

/* Appends the event and sets the tally, both or neither. */
static bool append(struct drain *drain, struct guard guard, json_object *event,
                   struct lg_tally after)
{
    AUTO_FREE char *line = xasprintf("%s\n", json_line(event));
    off_t size = use_log(drain, guard);

    if (size >= LOG_ROTATE_BYTES) {
        log_rotate(guard.slot->ledger.name);
        cleanup_close(&drain->log);
        size = use_log(drain, guard);
    }
    if (size < 0)
        return false;
    if (size == 0)
        readers_admit(drain->log, spec_of(drain, guard)->caller);
    slot_open_journal(guard, (struct lg_journal){false, size, strlen(line), after});
    if (file_write_all(drain->log, line, strlen(line)) < 0)
        return settle(drain, guard);
    slot_close_journal(guard, true);
    return true;
}

/* The helper watches the log, so a touch wakes it. */
static void keep_for_terminal(const struct drain *drain, struct guard guard, json_object *event)
{
    if (!guard.slot->ledger.supervised)
        return;
    unlogged_add(guard.slot->cgroup, event);
    futimens(drain->log, NULL);
}

static void take_event(const struct lg_event *raw, size_t size, void *context)
{
    struct drain *drain = context;
    struct guard guard = {drain->enforcer, enforcer_slot(drain->enforcer, raw->guard)};
    struct lg_tally after = guard.slot->ledger.tally;

    /* The last case is a crash after the append, before the event had left the ring. */
    if (guard.slot->ledger.id != raw->guard || guard.slot->ledger.phase == LG_FREE ||
        after.last_number == raw->number)
        return;

    const struct spec *spec = spec_of(drain, guard);

    user_glance(guard.slot->member, spec->gid);

    AUTO_JSON json_object *event = encode_kernel_event(spec, raw, size);

    user_end_glance();
    if (tentative_is_retracted(drain->enforcer, raw))
        json_set_text(event, "action", "read-only");
    after.taken++;
    after.last_number = raw->number;
    if (append(drain, guard, event, after))
        return;
    keep_for_terminal(drain, guard, event);
    after.unwritten++;
    slot_open_journal(guard, (struct lg_journal){.after = after});
    slot_close_journal(guard, true);
}

static void report_losses(struct drain *drain, struct guard guard)
{
    struct lg_tally after = guard.slot->ledger.tally;
    __u64 lost = guard.slot->lost + after.unwritten;

    if (lost <= after.lost_logged)
        return;

    AUTO_JSON json_object *event = encode_lost(spec_of(drain, guard), lost - after.lost_logged);

    after.lost_logged = lost;
    append(drain, guard, event, after);
}

int drain_events(const struct enforcer *enforcer, struct error *error)
{
    CLEANUP(drain_free) struct drain drain = {.enforcer = enforcer, .log = -1};

    enforcer_for_each_guard(guard, enforcer) if (guard.slot->ledger.journal.pending)
        settle(&drain, guard);

    int r = enforcer->loaded ? ring_consume(enforcer, take_event, &drain, error) : 0;

    enforcer_for_each_guard(guard, enforcer) report_losses(&drain, guard);
    return r;
}

void drain_add_event(struct guard guard, json_object *event)
{
    CLEANUP(drain_free) struct drain drain = {.log = -1};

    if (!append(&drain, guard, event, guard.slot->ledger.tally))
        keep_for_terminal(&drain, guard, event);
}
