#include "guard/guard.h"

#include <sys/file.h>

#include "events/drain.h"
#include "events/log.h"
#include "guard/temp.h"
#include "kernel/host.h"
#include "kernel/marks.h"
#include "kernel/other_builds.h"
#include "kernel/pids.h"
#include "kernel/record.h"
#include "kernel/roster.h"
#include "kernel/slot.h"
#include "sys/cgroup.h"
#include "sys/errand.h"

uint64_t guards_upkeep_rights(void)
{
    return RIGHT(BPF) |
           /* /proc keeps a process's directory from others, and under hidepid all of it. */
           RIGHT(SYS_PTRACE) |
           /* Cgroups are opened by their ids, and belong to the jobs' users. */
           RIGHT(DAC_READ_SEARCH) | RIGHT(DAC_OVERRIDE) |
           /* Under the cpuset controller, it takes this to move a process with more rights. */
           RIGHT(SYS_NICE) |
           /* What a job left behind is removed as its user. */
           RIGHT(SETUID) | RIGHT(SETGID);
}

/* An attached guard waits for processes as long as its cgroup exists; one of `run` does not. */
static bool cgroup_is_done(const struct lg_guard *slot)
{
    AUTO_CLOSE int directory = cgroup_open_id(slot->cgroup);

    if (directory < 0)
        return directory == -ESTALE;
    /* The helper of a live `run` holds this lock, and ends its guard itself. */
    return slot->ledger.supervised && flock(directory, LOCK_EX | LOCK_NB) == 0 &&
           !cgroup_populated(directory);
}

/* A build that knows only our conventions detaches a guard by clearing its id. */
bool guard_is_live(struct guard guard)
{
    return guard.slot->ledger.phase == LG_LIVE && guard.slot->id;
}

int guard_check(struct guard guard, struct error *error)
{
    int r = roster_check(guard.enforcer->build, error);

    return r < 0 ? r : record_check(guard.enforcer->build, guard.slot->ledger.name, error);
}

/* A `run` that finds its guard gone has to take it that the job ran unguarded. */
static bool has_supervisor(struct guard guard, const struct census *census)
{
    AUTO_SPEC struct spec spec = {0};

    if (!guard.slot->ledger.supervised || record_read(guard, &spec, &(struct error){0}) < 0)
        return false;

    const struct lg_census_row *row = census_find(census, (pid_t)spec.supervisor);

    return row && pids_protected(guard, row);
}

static int sweep(struct enforcer *enforcer, struct guard guard, struct error *error)
{
    AUTO_CENSUS struct census census = {0};

    if (guard_is_live(guard)) {
        if (!cgroup_is_done(guard.slot) || !host_sees_all_processes())
            return 0;

        int r = census_take(guard.enforcer, &census, error);

        /* If the census itself has lost its pin, the cgroup's word must do. */
        if (r < 0 && r != -ENOENT)
            return r;
        if (has_supervisor(guard, &census))
            return 0;
        r = SUBJECTS_ASK(settle_later, enforcer, guard, error);
        if (r != 0 || census_next(&census, guard.slot->id, NULL))
            return r < 0 ? r : 0;
    }
    return guard_end(enforcer, guard, NULL, error);
}

/* Those that were set aside have no verb but `detach` to end them. */
static int sweep_damaged(const struct enforcer *enforcer, struct error *error)
{
    AUTO_JSON json_object *records = json_object_new_array();
    int r = other_builds_list(enforcer, records, error);

    json_for_each(record, records) {
        AUTO_FREE char *cgroup = cgroup_path(json_get_text(record, "cgroup"));

        if (r == 0 && json_get_bool(record, "damaged") && access(cgroup, F_OK) < 0 &&
            errno == ENOENT)
            r = other_builds_end(json_get_text(record, "build"), json_get_text(record, "name"),
                                 json_get_number(record, "slot"), error);
    }
    return r;
}

int guards_open(struct enforcer *enforcer, bool create, struct error *error)
{
    int r = enforcer_open(enforcer, create, error);

    if (r == 0)
        r = drain_events(enforcer, error);
    if (r == 0)
        r = SUBJECTS_ASK(tidy, enforcer, error);
    if (r == 0)
        r = sweep_damaged(enforcer, error);
    enforcer_for_each_guard(guard, enforcer) r = r < 0 ? r : sweep(enforcer, guard, error);
    return r;
}

static int tidy(void *context, struct text *reply, struct error *error)
{
    AUTO_ENFORCER(enforcer);

    (void)context;
    (void)reply;
    return guards_open(&enforcer, false, error);
}

int guards_tidy(struct error *error)
{
    return errand_run((struct errand){tidy, .apart = true}, NULL, error);
}

struct guard guard_find(const struct enforcer *enforcer, const char *name, __u32 id)
{
    enforcer_for_each_guard(guard, enforcer) if (guard_is_live(guard) &&
                                                 same_string(guard.slot->ledger.name, name) &&
                                                 (!id || guard.slot->id == id)) return guard;
    return (struct guard){0};
}

struct counters guard_counters(struct guard guard)
{
    const __u64 *counts = guard.slot->counts;

    return (struct counters){counts[LG_DENIED], counts[LG_AUDITED], counts[LG_WAIVED],
                             guard.slot->lost + guard.slot->ledger.tally.unwritten};
}

int guard_end(struct enforcer *enforcer, struct guard guard, struct counters *counters,
              struct error *error)
{
    const char *name = guard.slot->ledger.name;
    AUTO_SPEC struct spec spec = {0};
    /* A loader that was killed may not have written it, or may have removed it already. */
    bool has_record = record_read(guard, &spec, &(struct error){0}) == 0;
    int r;

    slot_set_phase(guard, LG_ENDING);
    r = drain_events(enforcer, error);
    if (r < 0)
        return r;
    slot_write_off(guard);
    r = drain_events(enforcer, error);
    if (r == 0)
        r = SUBJECTS_ASK(tidy, enforcer, error);
    if (r == 0)
        r = marks_clear(guard, error);
    /* A helper that lives does that itself, and a job that lives still needs its files. */
    if (r == 0 && has_record && cgroup_is_done(guard.slot))
        r = guard_remove_temp_later(enforcer, &spec, error);
    if (r < 0)
        return r;
    if (counters)
        *counters = guard_counters(guard);
    if (has_record && spec.supervised)
        cgroup_remove(spec.cgroup);
    record_remove(guard.enforcer->build, name);
    log_retire(name, spec.name_made_up, guard.slot->member);
    slot_set_phase(guard, LG_FREE);
    return 0;
}
