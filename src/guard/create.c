#include "guard/create.h"

#include <string.h>
#include <sys/file.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "base/file.h"
#include "events/encode.h"
#include "events/log.h"
#include "events/readers.h"
#include "guard/guard.h"
#include "kernel/fill.h"
#include "kernel/hooks.h"
#include "kernel/host.h"
#include "kernel/pins.h"
#include "kernel/record.h"
#include "kernel/roster.h"
#include "kernel/slot.h"
#include "kernel/start.h"
#include "spec/anchors.h"
#include "sys/cgroup.h"
#include "sys/errand.h"
#include "sys/memory.h"
#include "sys/process.h"
#include <fcntl.h>

uint64_t guard_creation_rights(void)
{
    return guards_upkeep_rights() |
           /* Loading and attaching, whatever the caller's limits. */
           RIGHT(SYS_ADMIN) | RIGHT(PERFMON) | RIGHT(NET_ADMIN) | RIGHT(SYS_RESOURCE) |
           RIGHT(IPC_LOCK) |
           /* The kernel's log may be all that tells whether it preempts. */
           RIGHT(SYSLOG) |
           /* The job's cgroup is handed to its user. */
           RIGHT(CHOWN) | RIGHT(FOWNER);
}

static int settle_name(struct spec *spec, struct error *error)
{
    if (spec->name && record_exists(spec->name))
        return error_set(error, EEXIST,
                         "the name %s is in use.\n  Choose another, or detach that guard.",
                         spec->name);
    while (!spec->name) {
        /* Not getrandom(), which stalls on a machine that has just booted. */
        __u32 serial = lg_name_step(getpid(), clock_ns(CLOCK_REALTIME));
        AUTO_FREE char *name = xasprintf("%s-%08x", spec->supervised ? "run" : "attach", serial);

        spec->name = record_exists(name) ? NULL : TAKE(name);
        spec->name_made_up = true;
    }
    return 0;
}

/* The guards on this cgroup and above it. */
static int count_enclosing(const struct enforcer *enforcer, const char *cgroup)
{
    AUTO_FREE char *current = xstrdup(cgroup);
    int count = 0;

    for (char *slash; (slash = strrchr(current, '/')); *slash = '\0') {
        AUTO_CLOSE int directory = cgroup_open(current, &(struct error){0});
        uint64_t id = directory < 0 ? 0 : cgroup_id(directory);

        enforcer_for_each_guard(guard, enforcer) count += guard.slot->cgroup == id;
    }
    return count;
}

static int too_deep(struct error *error)
{
    return error_set(error, ELOOP, "a process can be under at most %d guards at once",
                     LG_NESTING_MAX);
}

static int open_target(const struct enforcer *enforcer, const char *cgroup, struct error *error)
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

    enforcer_for_each_guard(guard, enforcer) if (guard.slot->cgroup == id) return error_set(
        error, EEXIST, "%s already has the guard %s.\n  Detach that, or guard a cgroup below.",
        cgroup, guard.slot->ledger.name);
    return take_fd(&directory);
}

/* The job's cgroup lies below the caller's, `from`, unless its memory is capped. */
static int place_job(struct spec *spec, char **from, struct error *error)
{
    /* The name alone could meet the cgroup of a detached job that still runs. */
    AUTO_FREE char *leaf = xasprintf("liveguard-%s-%lld", spec->name, (long long)spec->job);
    AUTO_FREE char *parent = NULL;
    int r = spec->memory_max ? memory_find_parent(spec->cgroup, spec->member, &parent, error) : 0;

    *from = spec->cgroup;
    spec->cgroup = path_join(parent ? parent : *from, leaf);
    return r;
}

/* A member could end the job, and have its PID reused, while we waited for the lock. */
static int move_job(const struct spec *spec, int job, int cgroup, struct error *error)
{
    AUTO_FREE char *pid = xasprintf("%lld", (long long)spec->job);
    int r = process_keeps_pid(job) ? file_write_at(cgroup, "cgroup.procs", pid) : -ESRCH;

    if (r == 0 && !process_keeps_pid(job))
        r = -ESRCH;
    return r < 0
               ? error_set(error, r, "cannot move the job into %s: %s", spec->cgroup, strerror(-r))
               : 0;
}

static int enter_job(const struct spec *spec, const char *from, struct new_guard *created,
                     struct error *error)
{
    created->cgroup = cgroup_create(spec->cgroup, error);
    if (created->cgroup < 0)
        return created->cgroup;
    flock(created->cgroup, LOCK_EX | LOCK_NB);

    AUTO_FREE char *parent = path_parent(spec->cgroup);
    int r =
        spec->memory_max ? memory_cap(created->cgroup, spec->memory_max, from, parent, error) : 0;

    if (r == 0)
        r = move_job(spec, created->job, created->cgroup, error);
    return r < 0 ? r : cgroup_hand_over(created->cgroup, spec->uid, spec->gid, error);
}

static int activate(struct guard guard, struct spec *spec, struct new_guard *created,
                    struct error *error)
{
    AUTO_CENSUS struct census census = {0};

    spec->cgroup_id = (int64_t)cgroup_id(created->cgroup);

    int r = slot_switch_on(guard, spec->cgroup_id, &census, error);

    if (r < 0)
        return r;
    for (size_t i = 0; i < census.count; i++) {
        AUTO_FREE char *cgroup =
            census.rows[i].unlisted ? cgroup_of((pid_t)census.rows[i].local_pid) : NULL;

        if (cgroup && path_within(cgroup, spec->cgroup))
            return too_deep(error);
    }
    created->processes = census_count(&census, spec->id);
    if (spec->supervised && created->processes == 0)
        return error_set(error, ESRCH, "cannot enforce: the kernel does not see the job in %s",
                         spec->cgroup);
    return 0;
}

static int build(struct guard guard, struct spec *spec, struct new_guard *created,
                 struct error *error)
{
    struct log_position start = {0};
    AUTO_FREE char *from = NULL;
    int r = spec->supervised ? place_job(spec, &from, error) : 0;

    if (r == 0)
        r = readers_start_log(spec->name, spec->caller, &start, error);
    /* Now for the file that has just been made. */
    if (r == 0 && spec->member)
        r = readers_check_name(spec->name, spec->member, error);
    if (r < 0)
        return r;
    spec->id = guard.slot->ledger.id;
    spec->slot = lg_slot_of(spec->id);
    spec->since = encode_time(clock_ns(CLOCK_BOOTTIME));
    spec->log_file = (int64_t)start.file;
    spec->log_offset = (int64_t)start.offset;
    r = fill_new_guard(guard, spec, error);
    if (r == 0 && spec->supervised)
        r = enter_job(spec, from, created, error);
    return r < 0 ? r : activate(guard, spec, created, error);
}

static int validate(const struct enforcer *enforcer, struct spec *spec, struct new_guard *created,
                    struct error *error)
{
    int r = settle_name(spec, error);

    if (r == 0 && spec->member)
        r = readers_check_name(spec->name, spec->member, error);
    if (r < 0)
        return r;
    if (!spec->supervised) {
        created->cgroup = open_target(enforcer, spec->cgroup, error);
        if (created->cgroup < 0)
            return created->cgroup;
    }
    return count_enclosing(enforcer, spec->cgroup) >= LG_NESTING_MAX
               ? too_deep(error)
               : SUBJECTS_ASK(validate, spec, error);
}

/* The guards of a damaged enforcer keep what is left of it, and no new one joins them. */
static int open_undamaged(struct enforcer *enforcer, struct error *error)
{
    int r = guards_open(enforcer, true, error);

    if (r < 0 || !enforcer->loaded)
        return r;
    r = roster_check(enforcer->build, error);
    if (r != -ENOENT && r != -ENODATA)
        return r;
    r = pins_set_aside(enforcer->build, error);
    enforcer_close(enforcer);
    return r < 0 ? r : open_undamaged(enforcer, error);
}

int guard_create(struct spec *spec, int job, struct new_guard *created, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    struct guard guard = {0};
    struct error second;
    int r = host_require(error);

    *created = (struct new_guard){.cgroup = -1, .job = job};
    if (r == 0)
        r = anchors_resolve_rest(spec, error);
    if (r == 0)
        r = open_undamaged(&enforcer, error);
    if (r == 0)
        r = validate(&enforcer, spec, created, error);
    if (r == 0)
        r = enforcer_start(&enforcer, spec_rules_on(spec), error);
    if (r == 0)
        r = slot_claim(&enforcer, spec, &guard, error);
    if (!guard.slot)
        return r;
    r = build(guard, spec, created, error);
    if (r < 0 && guard_end(&enforcer, guard, NULL, &second) < 0)
        error_set(error, r, "%s\n  The next command clears up, since: %s", error->text,
                  second.text);
    if (r < 0)
        return r;
    slot_set_phase(guard, LG_LIVE);
    created->id = guard.slot->id;
    snprintf(created->name, sizeof(created->name), "%s", spec->name);
    if (!spec->supervised)
        created->backend = enforcer_backend(&enforcer);
    /* What follows may look at paths of the user's. */
    enforcer_close(&enforcer);
    SUBJECTS_TELL(started, spec);
    return 0;
}

static int preload(void *context, struct text *reply, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    int r = host_require(error);

    (void)context;
    (void)reply;
    if (r == 0)
        r = guards_open(&enforcer, true, error);
    return r < 0 || enforcer.loaded ? r : enforcer_start(&enforcer, HOOKS_OF_ALL_RULES, error);
}

int guards_preload(struct error *error)
{
    return errand_run((struct errand){preload, .apart = true}, NULL, error);
}
