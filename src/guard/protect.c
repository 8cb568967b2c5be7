#include "guard/protect.h"

#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "kernel/host.h"
#include "kernel/marks.h"
#include "spec/anchors.h"
#include "spec/spec.h"
#include "sys/cgroup.h"

static struct lg_pid_key key_of(const struct lg_guard *guard, const struct lg_census_row *row)
{
    return (struct lg_pid_key){guard->ledger.id, row->tgid, row->start_time};
}

/* People copy a thread's id from top or ps; it stands for its process. */
const struct lg_census_row *protect_find_process(const struct census *census, pid_t pid,
                                                 struct error *error)
{
    const struct lg_census_row *row = census_find(census, pid);
    AUTO_STRLIST struct strlist threads = {0};
    AUTO_FREE char *path = xasprintf("/proc/%d/task", pid);

    if (!row)
        file_list(path, &threads);
    strlist_for_each(thread, &threads)
        row = row ? row : census_find(census, (pid_t)strtol(thread, NULL, 10));
    if (!row)
        error_set(error, ESRCH, "no such process: PID %d does not exist", pid);
    return row;
}

int protect_pid(const struct engine *engine, struct lg_guard *guard, const struct census *census,
                pid_t pid, struct error *error)
{
    const struct lg_census_row *row = protect_find_process(census, pid, error);

    if (!row)
        return -ESRCH;
    /* An attached cgroup may take the process in later. */
    if (!guard->ledger.supervised || census_row_in(row, guard->ledger.id))
        guard->flags |= LG_GUARD_SHELTERS;
    return marks_protect_pid(engine, key_of(guard, row), error);
}

void unprotect_pid(const struct engine *engine, const struct lg_guard *guard,
                   const struct lg_census_row *row)
{
    if (row)
        marks_unprotect_pid(engine, key_of(guard, row));
}

static const char *unit_around(json_object *record, const char *cgroup)
{
    json_for_each(unit, json_get(record, "units"))
        if (cgroup && cgroup_in_unit(cgroup, json_object_get_string(unit)))
            return json_object_get_string(unit);
    return NULL;
}

bool protect_covers(const struct engine *engine, const struct lg_guard *guard, json_object *record,
                    const struct lg_census_row *row)
{
    AUTO_FREE char *cgroup =
        guard->flags & LG_GUARD_UNITS ? cgroup_of((pid_t)row->local_pid) : NULL;

    return marks_pid_protected(engine, key_of(guard, row)) || unit_around(record, cgroup);
}

void protect_forget_dead(const struct engine *engine, const struct census *census)
{
    size_t count;
    AUTO_FREE struct lg_pid_key *keys = marks_protected_pids(engine, &count);

    if (!host_sees_all_processes())
        return;
    for (size_t i = 0; i < count; i++) {
        const struct lg_census_row *row = census_find(census, (pid_t)keys[i].tgid);

        if (!row || row->start_time != keys[i].start_time)
            marks_unprotect_pid(engine, keys[i]);
    }
}

char *protect_real_unit(const char *unit)
{
    static const char *const directories[] = {"/etc/systemd/system", "/run/systemd/system",
                                              "/usr/lib/systemd/system", "/lib/systemd/system"};

    for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
        AUTO_FREE char *path = path_join(directories[i], unit);
        AUTO_FREE char *file = realpath(path, NULL);
        const char *name = file ? strrchr(file, '/') + 1 : "";
        const char *suffix = strrchr(unit, '.');

        /* A link to a template is an instance, and one to /dev/null is a mask. */
        if (suffix && ends_with(name, suffix) && !strstr(name, "@."))
            return xstrdup(name);
    }
    return xstrdup(unit);
}

int protect_check_units(json_object *record, struct error *error)
{
    json_for_each(unit, json_get(record, "units")) {
        AUTO_FREE char *real = protect_real_unit(json_object_get_string(unit));

        spec_list_add(record, "units", real);
    }

    const char *around = unit_around(record, json_get_text(record, "cgroup"));

    if (!around)
        return 0;
    return error_set(error, EINVAL,
                     "cannot protect %s: it contains the job, which could then not signal itself."
                     "\n  Protect its own processes with --protect-pid.",
                     around);
}

/* systemd puts an underscore before a cgroup's name that could clash with a control file. */
static struct lg_mark_key unit_key(const struct lg_guard *guard, const char *unit, bool escaped)
{
    AUTO_FREE char *name = xasprintf("%s%s", escaped ? "_" : "", unit);

    return (struct lg_mark_key){guard->ledger.id, LG_MARK_UNIT, hash_name(name, strlen(name))};
}

void unprotect_unit(const struct engine *engine, const struct lg_guard *guard, const char *unit)
{
    AUTO_FREE char *real = protect_real_unit(unit);

    for (int escaped = 0; escaped <= 1; escaped++) {
        marks_delete(engine, unit_key(guard, unit, escaped));
        marks_delete(engine, unit_key(guard, real, escaped));
    }
}

int protect_apply(const struct engine *engine, struct lg_guard *guard, json_object *record,
                  struct error *error)
{
    int r = anchors_install(engine, guard->ledger.id, record, error);

    json_for_each(item, json_get(record, "units"))
        for (int escaped = 0; r == 0 && escaped <= 1; escaped++) {
            struct lg_mark_key key = unit_key(guard, json_object_get_string(item), escaped);

            r = marks_set(engine, (struct mark){key, true}, error);
            guard->flags |= LG_GUARD_UNITS | (guard->ledger.supervised ? 0 : LG_GUARD_SHELTERS);
        }
    for (int rule = 0; rule < LG_BUILTIN_RULES; rule++)
        guard->rules_on |= (__u32)spec_rule_on(record, rule) << rule;
    return r;
}
