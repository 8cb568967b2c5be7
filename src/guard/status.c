#include "guard/status.h"

#include "base/alloc.h"
#include "guard/guard.h"
#include "guard/lapses.h"
#include "kernel/marks.h"
#include "kernel/other_builds.h"
#include "kernel/pids.h"
#include "kernel/pins.h"
#include "kernel/record.h"
#include "policy/inherited.h"
#include "sys/cgroup.h"
#include "sys/errand.h"
#include <string.h>

struct roll {
    uid_t viewer; /* 0 sees all */
    json_object *guards;
    struct spec *specs; /* of the first so many of them */
    size_t spec_count;
    struct census census;
    struct lg_pid_key *pids;
    size_t pid_count;
};

static void roll_free(struct roll *roll)
{
    for (size_t i = 0; i < roll->spec_count; i++)
        spec_free(&roll->specs[i]);
    free(roll->specs);
    census_free(&roll->census);
    free(roll->pids);
}

static json_object *add_entry(struct roll *roll, const char *name, const char *cgroup,
                              const char *since, bool audit, const char *policy)
{
    json_object *entry = json_push(roll->guards, json_object_new_object());
    AUTO_FREE char *path = cgroup_path(cgroup);

    json_set_text(entry, "name", name);
    json_set_text(entry, "cgroup", cgroup);
    json_set_text(entry, "cgroup_path", path);
    json_set_text(entry, "since", since);
    json_set_bool(entry, "audit", audit);
    if (policy && *policy)
        json_set_text(entry, "policy", policy);
    return entry;
}

/* It stands apart from the guards, so that no reader takes it for one. */
static void add_damaged(json_object *status, const char *name, const char *cause)
{
    json_object *entry = json_push(json_get(status, "damaged"), json_object_new_object());

    json_set_text(entry, "name", name);
    json_set_text(entry, "cause", cause);
}

static void add_other(struct roll *roll, json_object *record)
{
    json_object *entry = add_entry(roll, json_get_text(record, "name"),
                                   json_get_text(record, "cgroup"), json_get_text(record, "since"),
                                   json_get_bool(record, "audit"), json_get_text(record, "policy"));

    json_set_bool(entry, "other_build", true);
    json_set_text(entry, "layout", json_get_text(record, "build"));
    json_set(entry, "denied", NULL);
    json_set(entry, "lost", NULL);
}

static int take_census(struct roll *roll, const struct enforcer *enforcer, struct error *error)
{
    int r = census_take(enforcer, &roll->census, error);

    if (r == 0)
        r = pids_forget_dead(enforcer, &roll->census, error);
    return r < 0 ? r : marks_protected_pids(enforcer, &roll->pids, &roll->pid_count, error);
}

static json_object *rules_in_state(const struct spec *spec, enum rule_state state)
{
    json_object *ids = json_object_new_array();

    array_for_each(rule, spec->rules, spec->rule_count)
        if (rule->state == state)
            json_push(ids, json_text(rule->id));
    return ids;
}

static int add_guard(struct roll *roll, struct guard guard, struct error *error)
{
    struct spec *spec = ARRAY_PUSH(roll->specs, roll->spec_count);
    struct counters counters = guard_counters(guard);
    int r = record_read(guard, spec, error);

    if (r == 0 && roll->spec_count == 1)
        r = take_census(roll, guard.enforcer, error);
    if (r < 0)
        return r;

    json_object *entry =
        add_entry(roll, spec->name, spec->cgroup, spec->since, spec->audit, spec->policy_file);

    json_set_text(entry, "profile", spec->profile);
    json_set_bool(entry, "other_build", false);
    json_set_number(entry, "denied", counters.denied);
    json_set_number(entry, "audited", counters.audited);
    json_set_number(entry, "waived", counters.waived);
    json_set_number(entry, "lost", counters.lost);
    json_set_number(entry, "processes", (int64_t)census_count(&roll->census, guard.slot->id));
    json_set_number(entry, "pids_max", guard.slot->pids_max);
    json_set_number(entry, "memory_max", spec->memory_max);
    if (spec->temp)
        json_set_text(entry, "temp", spec->temp);
    json_set(entry, "rules_on", rules_in_state(spec, RULE_ON));
    json_set(entry, "rules_off", rules_in_state(spec, RULE_OFF));

    json_object *protected = json_set(entry, "protected", json_object_new_object());
    json_object *pids = json_set(protected, "pids", json_object_new_array());

    array_for_each(pid, roll->pids, roll->pid_count)
        if (pid->guard == guard.slot->id)
            json_push(pids, json_object_new_int64(pid->tgid));
    return 0;
}

/* Its value under "GROUP.KEY" or "KEY": what is there already, or else `value`, which it takes. */
static json_object *put_at(json_object *entry, const char *where, json_object *value)
{
    const char *dot = strchr(where, '.');
    AUTO_FREE char *group = xstrndup(where, strcspn(where, "."));

    if (dot)
        return put_at(json_get(entry, group) ?: json_set(entry, group, json_object_new_object()),
                      dot + 1, value);
    if (!json_get(entry, where))
        return json_set(entry, where, value);
    json_object_put(value);
    return json_get(entry, where);
}

/* A path protects nothing while its rule is off, or once it has lapsed. */
static json_object *paths_in_force(json_object *entry, const struct spec *spec,
                                   const struct setting *setting, const char **lapses)
{
    json_object *list = json_object_new_array();

    strlist_for_each(path, values_of(&spec->values, setting)) {
        char lapse = *(*lapses)++;

        if (!(setting->turns_on & spec_rules_on(spec)))
            continue;
        json_push(lapse == LAPSE_FOUND ? json_get(entry, "lapsed") : list, json_text(path));
        if (lapse == LAPSE_UNKNOWN)
            json_push(json_get(entry, "unverified"), json_text(path));
    }
    return list;
}

static void add_settings(json_object *entry, const struct spec *spec, bool for_root)
{
    json_object *added = json_set(entry, "added", json_object_new_object());
    AUTO_FREE char *lapses = lapses_find(spec, for_root);
    const char *next = lapses;

    json_set(entry, "lapsed", json_object_new_array());
    json_set(entry, "unverified", json_object_new_array());
    for_each_setting(setting)
    {
        if (!setting->status)
            continue;

        json_object *value = setting->still_holds ? paths_in_force(entry, spec, setting, &next)
                                                  : values_json(&spec->values, setting);

        inherited_leave_out(&spec->inherited, setting->name, put_at(entry, setting->status, value),
                            added);
    }
}

static bool is_shown(const struct roll *roll, struct guard guard)
{
    AUTO_SPEC struct spec spec = {0};

    return !roll->viewer || guard.slot->member == roll->viewer ||
           (record_read(guard, &spec, &(struct error){0}) == 0 && spec.caller == roll->viewer);
}

static int roll_under_lock(struct roll *roll, json_object *status, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    AUTO_JSON json_object *others = json_object_new_array();
    int r = guards_open(&enforcer, false, error);

    if (r < 0)
        return r;

    struct backend backend = enforcer_backend(&enforcer);

    r = enforcer_count_misses(&enforcer, &backend, error);
    json_set_text(status, "backend", backend_name(backend));
    json_set_bool(status, "best_effort", backend.best_effort);
    json_set_number(status, "recursion_misses", (int64_t)backend.recursion_misses);
    roll->guards = json_set(status, "guards", json_object_new_array());
    json_set(status, "damaged", json_object_new_array());
    enforcer_for_each_guard(guard, &enforcer)
    {
        struct error damage;

        if (!is_shown(roll, guard))
            continue;
        if (guard_check(guard, &damage) < 0)
            add_damaged(status, guard.slot->ledger.name, damage.text);
        else if (r == 0)
            r = add_guard(roll, guard, error);
    }
    if (r == 0)
        r = other_builds_list(&enforcer, others, error);
    json_for_each(record, others) {
        if (roll->viewer && json_get_number(record, "caller") != roll->viewer)
            continue;
        if (json_get_bool(record, "damaged"))
            add_damaged(status, json_get_text(record, "name"), PINS_LOST);
        else
            add_other(roll, record);
    }
    return r;
}

static int gather(void *viewer, struct text *reply, struct error *error)
{
    AUTO_JSON json_object *status = json_object_new_object();
    CLEANUP(roll_free) struct roll roll = {.viewer = *(uid_t *)viewer};
    int r = roll_under_lock(&roll, status, error);

    for (size_t i = 0; r == 0 && i < roll.spec_count; i++)
        add_settings(json_item(roll.guards, i), &roll.specs[i], !roll.viewer);
    text_add(reply, json_line(status));
    return r;
}

int status_gather(uid_t viewer, struct text *status, struct error *error)
{
    return errand_run((struct errand){gather, &viewer, .apart = true}, status, error);
}
