#include "guard/status.h"

#include "guard/guard.h"
#include "guard/protect.h"
#include "kernel/foreign.h"
#include "kernel/marks.h"
#include "sys/cgroup.h"

struct survey {
    struct census census;
    struct lg_pid_key *pids;
    size_t pid_count;
};

static void survey_free(struct survey *survey)
{
    census_free(&survey->census);
    free(survey->pids);
}

static json_object *describe_record(json_object *record, json_object *counters)
{
    json_object *entry = json_object_new_object();
    AUTO_FREE char *path = cgroup_path(json_get_text(record, "cgroup"));

    json_set_text(entry, "name", json_get_text(record, "name"));
    json_set_text(entry, "cgroup", json_get_text(record, "cgroup"));
    json_set_text(entry, "cgroup_path", path);
    json_set_text(entry, "since", json_get_text(record, "since"));
    json_set_bool(entry, "audit", json_get_bool(record, "audit"));
    if (json_get(record, "policy"))
        json_set_text(entry, "policy", json_get_text(record, "policy"));
    if (counters) {
        json_object_object_foreach(counters, key, count)
            json_set(entry, key, json_object_get(count));
        return entry;
    }
    /* We cannot read another layout's counters. */
    json_set_text(entry, "layout", json_get_text(record, "layout"));
    json_set(entry, "denied", NULL);
    json_set(entry, "lost", NULL);
    return entry;
}

static json_object *describe_protected(const struct lg_guard *guard, json_object *record,
                                       const struct survey *survey)
{
    static const struct {
        const char *key;
        enum lg_rule rule;
    } lists[] = {
        {"units", LG_RULE_SIGNAL_PROTECTED},
        {"checkouts", LG_RULE_CHECKOUT},
        {"paths", LG_RULE_PATH},
    };
    json_object *protected = json_object_new_object();
    json_object *pids = json_set(protected, "pids", json_object_new_array());

    for (size_t i = 0; i < survey->pid_count; i++)
        if (survey->pids[i].guard == guard->id)
            json_push(pids, json_object_new_int64(survey->pids[i].tgid));
    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        json_object *list = json_set(protected, lists[i].key, json_object_new_array());

        if (guard->rules_on & 1U << lists[i].rule)
            json_for_each(item, json_get(record, lists[i].key))
                json_push(list, json_text(json_object_get_string(item)));
    }
    return protected;
}

static json_object *describe_guard(const struct lg_guard *guard, const struct survey *survey)
{
    AUTO_JSON json_object *record = guard_record(guard);
    AUTO_JSON json_object *counters = guard_counters(guard);
    json_object *entry = describe_record(record, counters);
    json_object *off = json_set(entry, "rules_off", json_object_new_array());

    json_for_each(rule, json_get(record, "rules"))
        if (json_get_bool(rule, "switched_off"))
            json_push(off, json_text(json_get_text(rule, "id")));
    json_set_number(entry, "processes", (int64_t)census_count(&survey->census, guard->id));
    json_set_number(entry, "pids_max", guard->pids_max);
    json_set(entry, "protected", describe_protected(guard, record, survey));
    return entry;
}

int status_gather(json_object *status, struct error *error)
{
    AUTO_ENGINE(engine);
    CLEANUP(survey_free) struct survey survey = {0};
    int r = guards_open(&engine, error);

    if (r == 0 && engine.loaded)
        r = census_take(&survey.census, error);
    if (r < 0)
        return r;
    if (engine.loaded) {
        protect_forget_dead(&engine, &survey.census);
        survey.pids = marks_protected_pids(&engine, &survey.pid_count);
    }
    json_set_text(status, "backend", engine_backend(&engine));
    json_set_bool(status, "best_effort", engine_best_effort(&engine));
    json_set_number(status, "recursion_misses", (int64_t)engine_recursion_misses());

    json_object *guards = json_set(status, "guards", json_object_new_array());
    AUTO_JSON json_object *foreign = foreign_list();

    engine_for_each_guard(guard, &engine)
        json_push(guards, describe_guard(guard, &survey));
    json_for_each(record, foreign)
        json_push(guards, describe_record(record, NULL));
    return 0;
}
