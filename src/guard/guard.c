#include "guard/guard.h"

#include <string.h>
#include <sys/file.h>

#include "base/text.h"
#include "events/drain.h"
#include "events/log.h"
#include "kernel/census.h"
#include "kernel/foreign.h"
#include "kernel/host.h"
#include "kernel/marks.h"
#include "kernel/record.h"
#include "sys/cgroup.h"

/* An attached guard waits for processes as long as its cgroup exists; one of `run` does not. */
static bool cgroup_is_done(const struct lg_guard *guard)
{
    AUTO_CLOSE int directory = cgroup_open_id(guard->cgroup);

    if (directory < 0)
        return directory == -ESTALE;
    /* The helper of a live `run` holds this lock, and ends its guard itself. */
    return guard->ledger.supervised && flock(directory, LOCK_EX | LOCK_NB) == 0 &&
           !cgroup_populated(directory);
}

void guards_sweep(const struct engine *engine)
{
    AUTO_CENSUS struct census census = {0};
    struct error ignored;

    if (engine->lock >= 0)
        foreign_sweep();
    engine_for_each_guard(guard, engine) {
        bool is_over = guard->ledger.phase != LG_LIVE;

        if (!is_over && cgroup_is_done(guard) && host_sees_all_processes())
            is_over = census_take(&census, &ignored) == 0 && !census_next(&census, guard->id, NULL);
        if (is_over)
            json_object_put(guard_end(engine, guard));
    }
}

int guards_open(struct engine *engine, struct error *error)
{
    int r = engine_open(engine, false, error);

    if (r == 0)
        r = drain_events(engine, error);
    if (r == 0)
        guards_sweep(engine);
    return r;
}

struct lg_guard *guard_find(const struct engine *engine, const char *name)
{
    engine_for_each_guard(guard, engine)
        if (guard->ledger.phase == LG_LIVE && same_string(guard->ledger.name, name))
            return guard;
    return NULL;
}

struct lg_guard *guard_require(const struct engine *engine, const char *name, struct error *error)
{
    struct lg_guard *guard = guard_find(engine, name);

    if (!guard)
        error_set(error, ENOENT, "no guard is named %s.\n  `liveguard-bpf status` lists them.",
                  name);
    return guard;
}

json_object *guard_record(const struct lg_guard *guard)
{
    return record_read(LG_LAYOUT, guard->ledger.name);
}

json_object *guard_counters(const struct lg_guard *guard)
{
    json_object *counters = json_object_new_object();

    json_set_number(counters, "denied", (int64_t)guard->counts[LG_DENIED]);
    json_set_number(counters, "audited", (int64_t)guard->counts[LG_AUDITED]);
    json_set_number(counters, "waived", (int64_t)guard->counts[LG_WAIVED]);
    json_set_number(counters, "lost", (int64_t)(guard->lost + guard->ledger.tally.unwritten));
    return counters;
}

json_object *guard_end(const struct engine *engine, struct lg_guard *guard)
{
    AUTO_JSON json_object *record = guard_record(guard);
    struct error ignored;

    __atomic_store_n(&guard->ledger.phase, LG_ENDING, __ATOMIC_SEQ_CST);
    __atomic_store_n(&guard->id, 0, __ATOMIC_SEQ_CST);
    drain_events(engine, &ignored);
    /* A hook that was under way has counted an event that will not be queued now. */
    guard->lost = guard->events - guard->ledger.tally.taken;
    drain_events(engine, &ignored);

    json_object *counters = guard_counters(guard);

    marks_delete(engine, (struct lg_mark_key){0, LG_MARK_CGROUP, guard->cgroup});
    marks_clear(engine, guard);
    if (guard->ledger.supervised)
        cgroup_remove(json_get_text(record, "cgroup"));
    record_remove(LG_LAYOUT, guard->ledger.name);
    log_retire(guard->ledger.name, json_get_bool(record, "name_made_up"));
    __atomic_store_n(&guard->ledger.phase, LG_FREE, __ATOMIC_SEQ_CST);
    return counters;
}
