#include "run/orphans.h"

#include <signal.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "events/drain.h"
#include "events/encode.h"
#include "guard/guard.h"
#include "guard/protect.h"
#include "kernel/census.h"
#include "sys/process.h"

/* The tail of a pipeline, or a child that has just been signalled, is no orphan. */
#define SETTLE_MS 200
#define KILL_PATIENCE_MS 10000
#define POLL_US 20000
/* As a pids limit: see bpf/rules/pids_max.h. */
#define NO_FORKS (-1)

/* Each also does what those before it do, but for their signal. */
enum step {
    STEP_COUNT,
    STEP_LOG,
    STEP_TERMINATE,
    STEP_KILL,
};

struct hunt {
    const char *name;
    uint32_t id;
    bool keep;
    int64_t pids_max; /* the guard's own */
    pid_t *spared;
    size_t spared_count;
    struct lg_census_row *logged;
    size_t logged_count;
    struct orphans *orphans;
};

static void hunt_free(struct hunt *hunt)
{
    free(hunt->spared);
    free(hunt->logged);
}

static bool is_spared(const struct hunt *hunt, const struct lg_census_row *row)
{
    for (size_t i = 0; i < hunt->spared_count; i++)
        if (hunt->spared[i] == (pid_t)row->local_pid)
            return true;
    return false;
}

static bool is_logged(const struct hunt *hunt, const struct lg_census_row *row)
{
    for (size_t i = 0; i < hunt->logged_count; i++)
        if (hunt->logged[i].tgid == row->tgid && hunt->logged[i].start_time == row->start_time)
            return true;
    return false;
}

static void log_orphan(struct hunt *hunt, struct lg_guard *guard, json_object *record,
                       const struct lg_census_row *row)
{
    const char *action = guard->flags & LG_GUARD_AUDIT ? "audited" : hunt->keep ? "kept" : "killed";
    AUTO_JSON json_object *event =
        encode_orphan(record, action, (int)row->local_pid, (int64_t)row->start_time);

    *ARRAY_PUSH(hunt->logged, hunt->logged_count) = *row;
    hunt->orphans->found++;
    drain_add_event(guard, event);
}

static void signal_orphan(pid_t pid, enum step step)
{
    kill(pid, step == STEP_KILL ? SIGKILL : SIGTERM);
    /* A stopped process would not see TERM. */
    if (step == STEP_TERMINATE)
        kill(pid, SIGCONT);
}

/* A fork loop would fill each place that a kill frees. Our own ancestors must be able to fork. */
static void bar_forks(const struct hunt *hunt, struct lg_guard *guard, const struct census *census)
{
    for (size_t i = 0; i < hunt->spared_count; i++)
        if (census_row_in(census_find(census, hunt->spared[i]), hunt->id))
            return;
    guard->pids_max = hunt->orphans->left ? NO_FORKS : hunt->pids_max;
}

static void take_step(struct hunt *hunt, enum step step, const struct engine *engine,
                      struct lg_guard *guard, const struct census *census)
{
    AUTO_JSON json_object *record =
        census_next(census, hunt->id, NULL) ? guard_record(guard) : NULL;
    AUTO_FREE pid_t *found = xcalloc(census->count + 1, sizeof(*found));

    /* Describe all before signalling any: the end of one can take others with it. */
    for (const struct lg_census_row *row = NULL; (row = census_next(census, hunt->id, row));) {
        if (is_spared(hunt, row) || protect_covers(engine, guard, record, row))
            continue;
        found[hunt->orphans->left++] = (pid_t)row->local_pid;
        if (step != STEP_COUNT && !is_logged(hunt, row))
            log_orphan(hunt, guard, record, row);
    }
    if (step == STEP_KILL)
        bar_forks(hunt, guard, census);
    for (size_t i = 0; step >= STEP_TERMINATE && i < hunt->orphans->left; i++)
        signal_orphan(found[i], step);
}

static int round_up(struct hunt *hunt, enum step step, struct error *error)
{
    AUTO_ENGINE(engine);
    AUTO_CENSUS struct census census = {0};
    int r = engine_open(&engine, false, error);
    struct lg_guard *guard = guard_find(&engine, hunt->name);

    hunt->orphans->left = 0;
    if (r < 0 || !guard || guard->id != hunt->id)
        return r;
    hunt->keep |= guard->flags & LG_GUARD_AUDIT;
    if (guard->pids_max != NO_FORKS)
        hunt->pids_max = guard->pids_max;
    r = drain_events(&engine, error);
    if (r == 0)
        r = census_take(&census, error);
    if (r == 0)
        take_step(hunt, step, &engine, guard, &census);
    return r;
}

static int repeat_until_gone(struct hunt *hunt, enum step step, int patience, struct error *error)
{
    int64_t deadline = clock_ms() + patience;
    int r = round_up(hunt, step, error);

    while (r == 0 && hunt->orphans->left && clock_ms() < deadline) {
        usleep(POLL_US);
        r = round_up(hunt, step, error);
    }
    return r;
}

int orphans_settle(const char *name, uint32_t id, bool keep, struct orphans *orphans,
                   struct error *error)
{
    CLEANUP(hunt_free)
    struct hunt hunt = {.name = name, .id = id, .keep = keep, .orphans = orphans};

    for (pid_t pid = getpid(); pid > 0; pid = process_parent(pid))
        *ARRAY_PUSH(hunt.spared, hunt.spared_count) = pid;

    int r = repeat_until_gone(&hunt, STEP_COUNT, SETTLE_MS, error);

    if (r < 0 || !orphans->left)
        return r;
    r = round_up(&hunt, hunt.keep ? STEP_LOG : STEP_TERMINATE, error);
    if (r < 0 || hunt.keep)
        return r;
    r = repeat_until_gone(&hunt, STEP_COUNT, ORPHAN_GRACE_MS, error);
    if (r < 0 || !orphans->left)
        return r;
    return repeat_until_gone(&hunt, STEP_KILL, KILL_PATIENCE_MS, error);
}
