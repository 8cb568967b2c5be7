#include "run/orphans.h"

#include <signal.h>
#include <sys/param.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "events/drain.h"
#include "events/encode.h"
#include "guard/guard.h"
#include "kernel/pids.h"
#include "kernel/record.h"
#include "kernel/slot.h"
#include "sys/cgroup.h"
#include "sys/process.h"
#include "sys/user.h"

#define TERM_PATIENCE_MS 2000
#define KILL_PATIENCE_MS 10000
#define POLL_US 20000
#define PIDFDS_AT_ONCE 256

struct hunt {
    struct orphans *orphans;
    struct spec spec;
    struct census ancestors; /* only their PIDs */
    struct census found;     /* in the last round */
    struct census logged;
};

static void hunt_free(struct hunt *hunt)
{
    spec_free(&hunt->spec);
    census_free(&hunt->ancestors);
    census_free(&hunt->found);
    census_free(&hunt->logged);
}

static bool is_among(const struct census *rows, const struct lg_census_row *row)
{
    for (const struct lg_census_row *at = rows->rows; at < rows->rows + rows->count; at++)
        if (at->local_pid == row->local_pid &&
            (!at->start_time || at->start_time == row->start_time))
            return true;
    return false;
}

static bool is_spared(const struct hunt *hunt, struct guard guard, const struct lg_census_row *row)
{
    return row->is_contained || is_among(&hunt->ancestors, row) || pids_protected(guard, row) ||
           SUBJECTS_ASK(spares, &hunt->spec, (int)row->local_pid);
}

/* Returns false if the guard has ended. */
static int open_guard(const struct hunt *hunt, struct enforcer *enforcer, struct guard *guard,
                      struct error *error)
{
    int r = enforcer_open(enforcer, false, error);

    *guard = guard_find(enforcer, hunt->orphans->guard, hunt->orphans->id);
    return r < 0 ? r : guard->slot != NULL;
}

/* A fork loop would fill each place that a kill frees. Our own ancestors must be able to fork. */
static void bar_forks(const struct hunt *hunt, struct guard guard, const struct census *census)
{
    for (size_t i = 0; i < hunt->ancestors.count; i++)
        if (census_row_in(census_find(census, (pid_t)hunt->ancestors.rows[i].local_pid),
                          guard.slot->id))
            return;
    slot_set_pids_max(guard, hunt->found.count ? SLOT_NO_FORKS : hunt->spec.pids_max);
}

static int find(struct hunt *hunt, bool bars_forks, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    AUTO_CENSUS struct census census = {0};
    struct guard guard;
    int r = open_guard(hunt, &enforcer, &guard, error);

    census_free(&hunt->found);
    if (r <= 0)
        return r;
    /* A process of a protected unit is spared only where its cgroup names the unit. */
    r = SUBJECTS_ASK(tidy, &enforcer, error);
    if (r == 0)
        r = census_take(guard.enforcer, &census, error);
    if (r == 0 && (bars_forks || !hunt->spec.name || census_next(&census, guard.slot->id, NULL)))
        r = record_read(guard, &hunt->spec, error);
    if (r < 0)
        return r;
    for (const struct lg_census_row *row = NULL; (row = census_next(&census, guard.slot->id, row));)
        if (!is_spared(hunt, guard, row))
            *ARRAY_PUSH(hunt->found.rows, hunt->found.count) = *row;
    if (bars_forks)
        bar_forks(hunt, guard, &census);
    return 0;
}

/* Without the lock: reading a process's arguments waits for its memory, and so for its files. */
static json_object *describe_new(struct hunt *hunt)
{
    const char *action = hunt->spec.audit ? "audited" : hunt->orphans->keep ? "kept" : "killed";
    json_object *events = json_object_new_array();

    user_glance(hunt->spec.member, hunt->spec.gid);
    for (const struct lg_census_row *row = hunt->found.rows;
         row < hunt->found.rows + hunt->found.count; row++)
        if (!is_among(&hunt->logged, row)) {
            json_push(events, encode_orphan(&hunt->spec, action, (int)row->local_pid,
                                            (int64_t)row->start_time));
            *ARRAY_PUSH(hunt->logged.rows, hunt->logged.count) = *row;
        }
    user_end_glance();
    return events;
}

/* A process that is seen both before and after its PID was opened is the one that was opened. */
static int signal_some(struct guard guard, const struct lg_census_row *rows, size_t count,
                       int signal, struct error *error)
{
    AUTO_CENSUS struct census after = {0};
    int pidfds[PIDFDS_AT_ONCE], r = 0;

    for (size_t i = 0; i < count; i++)
        if ((pidfds[i] = process_open((pid_t)rows[i].local_pid)) < 0 && errno != ESRCH &&
            errno != EINVAL && errno != ENOENT)
            r = error_errno(error, "cannot get hold of orphan %u", rows[i].local_pid);

    int counted = census_take(guard.enforcer, &after, error);

    for (size_t i = 0; i < count; i++) {
        const struct lg_census_row *now = census_find(&after, (pid_t)rows[i].local_pid);

        if (now && now->start_time == rows[i].start_time) {
            process_signal(pidfds[i], signal);
            /* A stopped process would not see TERM. */
            process_signal(pidfds[i], SIGCONT);
        }
        cleanup_close(&pidfds[i]);
    }
    return counted < 0 ? counted : r;
}

/* Describes all before signalling any: the end of one can take others with it. */
static int log_and_signal(struct hunt *hunt, int signal, struct error *error)
{
    AUTO_JSON json_object *events = describe_new(hunt);
    AUTO_ENFORCER(enforcer);
    struct guard guard;
    int r = open_guard(hunt, &enforcer, &guard, error);

    if (r <= 0)
        return r;
    r = drain_events(&enforcer, error);
    json_for_each(event, events)
        drain_add_event(guard, event);
    for (size_t at = 0; r == 0 && signal && at < hunt->found.count; at += PIDFDS_AT_ONCE)
        r = signal_some(guard, hunt->found.rows + at, MIN(PIDFDS_AT_ONCE, hunt->found.count - at),
                        signal, error);
    return r;
}

static int await_end(struct hunt *hunt, int64_t patience_ms, bool kills, struct error *error)
{
    for (int64_t deadline = clock_ms() + patience_ms;; usleep(POLL_US)) {
        bool is_last = clock_ms() >= deadline;
        int r = find(hunt, kills, error);

        if (r == 0 && kills && hunt->found.count)
            r = log_and_signal(hunt, SIGKILL, error);
        if (r < 0 || !hunt->found.count || is_last)
            return r;
    }
}

int orphans_settle(struct orphans *orphans, struct error *error)
{
    CLEANUP(hunt_free) struct hunt hunt = {.orphans = orphans};

    for (pid_t pid = getpid(); pid > 0; pid = process_parent(pid))
        ARRAY_PUSH(hunt.ancestors.rows, hunt.ancestors.count)->local_pid = pid;

    int r = await_end(&hunt, orphans->grace_ms, false, error);
    bool kills = !orphans->keep && !hunt.spec.audit;

    if (r == 0 && hunt.found.count)
        r = log_and_signal(&hunt, kills ? SIGTERM : 0, error);
    if (r == 0 && hunt.found.count && kills)
        r = await_end(&hunt, TERM_PATIENCE_MS, false, error);
    if (r == 0 && hunt.found.count && kills)
        r = await_end(&hunt, KILL_PATIENCE_MS, true, error);

    struct leftover_count count = {hunt.logged.count, hunt.found.count};

    if (r == 0)
        r = SUBJECTS_ASK(settle, &hunt.spec, &count, error);
    orphans->found = count.found;
    orphans->left = count.left;
    return r;
}
