#include "guard/create.h"

#include <string.h>
#include <sys/file.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "events/encode.h"
#include "events/log.h"
#include "guard/fill.h"
#include "guard/guard.h"
#include "guard/protect.h"
#include "kernel/foreign.h"
#include "kernel/host.h"
#include "kernel/marks.h"
#include "kernel/record.h"
#include "sys/cgroup.h"

static bool name_in_use(const char *name, json_object *foreign)
{
    json_for_each(other, foreign)
        if (same_string(json_get_text(other, "name"), name))
            return true;
    return record_exists(LG_LAYOUT, name);
}

static int settle_name(json_object *record, json_object *foreign, struct error *error)
{
    const char *wanted = json_get_text(record, "name");
    const char *verb = json_get_bool(record, "supervised") ? "run" : "attach";

    if (*wanted && name_in_use(wanted, foreign))
        return error_set(error, EEXIST,
                         "the name %s is in use.\n  Choose another, or detach that guard.", wanted);
    if (*wanted)
        return spec_check_name(wanted, error);
    for (;;) {
        /* Not getrandom(), which stalls on a machine that has just booted. */
        __u32 serial = lg_name_step(getpid(), clock_ns(CLOCK_REALTIME));
        AUTO_FREE char *name = xasprintf("%s-%08x", verb, serial);

        if (!name_in_use(name, foreign)) {
            json_set_text(record, "name", name);
            json_set_bool(record, "name_made_up", true);
            return 0;
        }
    }
}

/* The guards on this cgroup and above it. */
static int count_enclosing(const struct engine *engine, const char *cgroup)
{
    AUTO_FREE char *current = xstrdup(cgroup);
    int count = 0;

    while (!same_string(current, "/")) {
        AUTO_FREE char *below = current;
        AUTO_CLOSE int directory = cgroup_open(below, &(struct error){0});
        uint64_t id = directory < 0 ? 0 : cgroup_id(directory);

        engine_for_each_guard(guard, engine)
            count += guard->cgroup == id;
        current = path_parent(below);
    }
    return count;
}

static int too_deep(struct error *error)
{
    return error_set(error, ELOOP, "a process can be under at most %d guards at once",
                     LG_NESTING_MAX);
}

static int open_target(const struct engine *engine, const char *cgroup, struct error *error)
{
    AUTO_CLOSE int directory = cgroup_open(cgroup, error);

    if (directory < 0)
        return directory;
    if (cgroup_is_root(directory))
        return error_set(error, EINVAL,
                         "refusing to guard the root cgroup, which holds the whole machine.\n  "
                         "Name the job's own cgroup, or use `liveguard-bpf run`.");
    /* We could neither adopt the processes outside, nor tell whether the pins outlive us. */
    if (!host_sees_all_processes())
        return error_set(error, EXDEV,
                         "cannot enforce: this is a PID namespace, as in a container.\n  Attach on "
                         "the host.");

    uint64_t id = cgroup_id(directory);

    engine_for_each_guard(guard, engine)
        if (guard->cgroup == id)
            return error_set(
                error, EEXIST,
                "%s already has the guard %s.\n  Detach that, or guard a cgroup below.", cgroup,
                guard->ledger.name);
    return take_fd(&directory);
}

static void name_job_cgroup(json_object *record)
{
    /* The name alone could meet the cgroup of a detached job that still runs. */
    AUTO_FREE char *leaf = xasprintf("liveguard-%s-%lld", json_get_text(record, "name"),
                                     (long long)json_get_number(record, "job"));
    AUTO_FREE char *cgroup = path_join(json_get_text(record, "cgroup"), leaf);

    json_set(record, "cgroup", json_object_new_string(cgroup));
}

/* Slots are used in turn, so that a hook that is still under way never meets a new owner. */
static struct lg_guard *claim_slot(const struct engine *engine, json_object *record)
{
    for (int tries = 0; tries <= LG_GUARDS_MAX; tries++) {
        __u32 id = ++engine->shared->guard_serial;
        struct lg_guard *guard = &engine->guards[lg_slot_of(id)];

        if (id == 0 || guard->ledger.phase != LG_FREE)
            continue;
        *guard = (struct lg_guard){.ledger.id = id};
        guard->ledger.supervised = json_get_bool(record, "supervised");
        snprintf(guard->ledger.name, sizeof(guard->ledger.name), "%s",
                 json_get_text(record, "name"));
        __atomic_store_n(&guard->ledger.phase, LG_FILLING, __ATOMIC_SEQ_CST);
        json_set_number(record, "slot", lg_slot_of(id));
        json_set_number(record, "id", id);
        json_set(record, "since", encode_time(clock_ns(CLOCK_BOOTTIME)));
        return guard;
    }
    return NULL;
}

static int enter_job(json_object *record, struct new_guard *created, struct error *error)
{
    const char *cgroup = json_get_text(record, "cgroup");

    created->cgroup = cgroup_create(cgroup, json_get_number(record, "uid"),
                                    json_get_number(record, "gid"), error);
    if (created->cgroup < 0)
        return created->cgroup;
    flock(created->cgroup, LOCK_EX | LOCK_NB);

    int r = file_write_at(created->cgroup, "cgroup.procs", json_get_text(record, "job"));

    return r < 0 ? error_set(error, r, "cannot move the job into %s: %s", cgroup, strerror(-r)) : 0;
}

/* From here on the kernel enforces. The census then adopts whoever was in the cgroup before. */
static int activate(const struct engine *engine, json_object *record, struct new_guard *created,
                    struct error *error)
{
    struct lg_guard *guard = created->guard;
    AUTO_CENSUS struct census census = {0};
    __u32 id = guard->ledger.id;
    int r;

    guard->cgroup = cgroup_id(created->cgroup);
    engine->shared->attaching = true;
    __atomic_store_n(&guard->id, id, __ATOMIC_SEQ_CST);
    r = marks_set(engine, (struct mark){{0, LG_MARK_CGROUP, guard->cgroup}, id}, error);
    if (r == 0)
        r = census_take(&census, error);
    engine->shared->attaching = false;
    if (r < 0)
        return r;
    for (size_t i = 0; i < census.count; i++) {
        AUTO_FREE char *cgroup =
            census.rows[i].unlisted ? cgroup_of((pid_t)census.rows[i].local_pid) : NULL;

        if (cgroup && path_within(cgroup, json_get_text(record, "cgroup")))
            return too_deep(error);
    }
    created->processes = census_count(&census, id);
    if (guard->ledger.supervised && created->processes == 0)
        return error_set(error, ESRCH, "cannot enforce: the kernel does not see the job in %s",
                         json_get_text(record, "cgroup"));
    return 0;
}

static int build(const struct engine *engine, struct spec *spec, struct new_guard *created,
                 struct error *error)
{
    struct lg_guard *guard = created->guard;
    json_object *record = spec->record;
    struct log_position start;
    int r = log_start(guard->ledger.name, &start, error);

    if (r < 0)
        return r;
    json_set_number(record, "log_file", (int64_t)start.file);
    json_set_number(record, "log_offset", (int64_t)start.offset);
    r = guard_fill(engine, guard, spec, error);
    if (r == 0)
        r = record_write(guard->ledger.name, record, error);
    if (r == 0 && guard->ledger.supervised)
        r = enter_job(record, created, error);
    return r < 0 ? r : activate(engine, record, created, error);
}

static int validate(const struct engine *engine, json_object *record, struct new_guard *created,
                    struct error *error)
{
    AUTO_JSON json_object *foreign = foreign_list();
    int r = settle_name(record, foreign, error);

    if (r < 0)
        return r;
    if (json_get_bool(record, "supervised")) {
        name_job_cgroup(record);
    } else {
        created->cgroup = open_target(engine, json_get_text(record, "cgroup"), error);
        if (created->cgroup < 0)
            return created->cgroup;
    }
    if (count_enclosing(engine, json_get_text(record, "cgroup")) >= LG_NESTING_MAX)
        return too_deep(error);
    return protect_check_units(record, error);
}

int guard_create(struct engine *engine, struct spec *spec, struct new_guard *created,
                 struct error *error)
{
    int r = host_require(error);

    *created = (struct new_guard){.cgroup = -1};
    if (r == 0)
        r = engine_open(engine, true, error);
    if (r == 0)
        guards_sweep(engine);
    if (r == 0)
        r = validate(engine, spec->record, created, error);
    if (r == 0)
        r = engine_start(engine, error);
    if (r < 0)
        return r;
    created->guard = claim_slot(engine, spec->record);
    if (!created->guard)
        return error_set(error, ENOSPC, "there are %d guards already, which is the limit",
                         LG_GUARDS_MAX);
    r = build(engine, spec, created, error);
    if (r < 0)
        json_object_put(guard_end(engine, created->guard));
    else
        __atomic_store_n(&created->guard->ledger.phase, LG_LIVE, __ATOMIC_SEQ_CST);
    return r;
}
