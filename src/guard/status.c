#include "guard/status.h"

#include "base/alloc.h"
#include "guard/guard.h"
#include "guard/lapses.h"
#include "kernel/foreign.h"
#include "kernel/marks.h"
#include "kernel/pids.h"
#include "kernel/record.h"
#include "policy/inherited.h"
#include "sys/cgroup.h"
#include "sys/errand.h"

struct survey {
    json_object *guards;
    struct spec *specs; /* of the first so many of them */
    size_t spec_count;
    const struct engine *engine; /* of which the rest is */
    struct census census;
    struct lg_pid_key *pids;
    size_t pid_count;
};

static void survey_free(struct survey *survey)
{
    for (size_t i = 0; i < survey->spec_count; i++)
        spec_free(&survey->specs[i]);
    free(survey->specs);
    census_free(&survey->census);
    free(survey->pids);
}

static json_object *add_entry(struct survey *survey, const char *name, const char *cgroup,
                              const char *since, bool audit, const char *policy)
{
    json_object *entry = json_push(survey->guards, json_object_new_object());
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

static void add_foreign(struct survey *survey, json_object *record)
{
    json_object *entry = add_entry(survey, json_get_text(record, "name"),
                                   json_get_text(record, "cgroup"), json_get_text(record, "since"),
                                   json_get_bool(record, "audit"), json_get_text(record, "policy"));

    json_set_text(entry, "layout", json_get_text(record, "layout"));
    json_set(entry, "denied", NULL);
    json_set(entry, "lost", NULL);
}

static int turn_to(struct survey *survey, const struct engine *engine, struct error *error)
{
    int r = census_take(engine, &survey->census, error);

    survey->engine = engine;
    free(TAKE(survey->pids));
    if (r == 0)
        r = pids_forget_dead(engine, &survey->census, error);
    return r < 0 ? r : marks_protected_pids(engine, &survey->pids, &survey->pid_count, error);
}

static void add_exceptions(json_object *entry, const struct spec *spec)
{
    json_object *on = json_set(entry, "rules_on", json_object_new_array());
    json_object *allowed = json_set(entry, "allowed", json_object_new_object());

    for (size_t i = 0; i < spec->rule_count; i++)
        if (spec->rules[i].state == RULE_ON)
            json_push(on, json_text(spec->rules[i].id));
    json_set(allowed, "write", json_texts(&spec->write_allow));
    json_set(allowed, "connect", json_texts(&spec->connect_allow));
    json_set(allowed, "databases", json_texts(&spec->databases_allow));
    json_set(allowed, "containers", json_texts(&spec->containers_allow));
    json_set_bool(entry, "offline", spec->offline);
}

static int add_guard(struct survey *survey, struct guard guard, bool is_ours, struct error *error)
{
    struct spec *spec = ARRAY_PUSH(survey->specs, survey->spec_count);
    struct counters counters = guard_counters(guard);
    int r = record_read(guard, spec, error);

    if (r == 0 && guard.engine != survey->engine)
        r = turn_to(survey, guard.engine, error);
    if (r < 0)
        return r;

    json_object *entry =
        add_entry(survey, spec->name, spec->cgroup, spec->since, spec->audit, spec->policy_file);

    json_set_text(entry, "profile", spec->profile);
    json_set_bool(entry, "other_build", !is_ours);
    json_set_number(entry, "denied", counters.denied);
    json_set_number(entry, "audited", counters.audited);
    json_set_number(entry, "waived", counters.waived);
    json_set_number(entry, "lost", counters.lost);
    json_set_number(entry, "processes", (int64_t)census_count(&survey->census, guard.slot->id));
    json_set_number(entry, "pids_max", guard.slot->pids_max);

    json_object *off = json_set(entry, "rules_off", json_object_new_array());
    json_object *protected = json_set(entry, "protected", json_object_new_object());
    json_object *pids = json_set(protected, "pids", json_object_new_array());

    for (size_t i = 0; i < spec->rule_count; i++)
        if (spec->rules[i].state == RULE_OFF)
            json_push(off, json_text(spec->rules[i].id));
    for (size_t i = 0; i < survey->pid_count; i++)
        if (survey->pids[i].guard == guard.slot->id)
            json_push(pids, json_object_new_int64(survey->pids[i].tgid));
    json_set_number(entry, "memory_max", spec->memory_max);
    if (spec->temp)
        json_set_text(entry, "temp", spec->temp);
    add_exceptions(entry, spec);
    json_set(protected, "units", json_texts(&spec->units));
    return 0;
}

static void add_paths(json_object *entry, const struct spec *spec)
{
    const struct {
        const char *key;
        const struct strlist *paths;
        enum lg_rule rule;
    } lists[] = {{"checkouts", &spec->checkouts, LG_RULE_CHECKOUT},
                 {"paths", &spec->paths, LG_RULE_PATH}};
    json_object *lapsed = json_set(entry, "lapsed", json_object_new_array());
    json_object *unverified = json_set(entry, "unverified", json_object_new_array());
    AUTO_FREE char *lapses = lapses_find(spec);
    const char *next = lapses;

    for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
        json_object *list =
            json_set(json_get(entry, "protected"), lists[i].key, json_object_new_array());

        strlist_for_each(path, lists[i].paths) {
            char lapse = *next++;

            if (!spec_rule_on(spec, lists[i].rule))
                continue;
            json_push(lapse == LAPSE_FOUND ? lapsed : list, json_text(path));
            if (lapse == LAPSE_UNKNOWN)
                json_push(unverified, json_text(path));
        }
    }
}

static void add_additions(json_object *entry, const struct spec *spec)
{
    static const struct {
        const char *group, *list, *key;
    } lists[] = {
        {"protected", "pids", "protect.pids"},
        {"protected", "units", "protect.units"},
        {"protected", "checkouts", "protect.checkouts"},
        {"protected", "paths", "protect.paths"},
        {"allowed", "write", "write.allow"},
        {"allowed", "connect", "connect.allow"},
        {"allowed", "databases", "databases.allow"},
        {"allowed", "containers", "containers.allow"},
    };
    json_object *added = json_set(entry, "added", json_object_new_object());

    for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
        inherited_leave_out(&spec->inherited, lists[i].key,
                            json_get(json_get(entry, lists[i].group), lists[i].list), added);
}

/* It stands apart from the guards, so that no reader takes it for one. */
static void add_damaged(json_object *status, struct guard guard, const struct error *damage)
{
    json_object *entry = json_push(json_get(status, "damaged"), json_object_new_object());

    json_set_text(entry, "name", guard.slot->ledger.name);
    json_set_text(entry, "cause", damage->text);
}

static int survey_under_lock(struct survey *survey, json_object *status, struct error *error)
{
    AUTO_ENGINES(engines);
    AUTO_JSON json_object *foreign = json_object_new_array();
    int r = guards_open(&engines, false, error);

    if (r < 0)
        return r;

    struct backend backend = engines_backend(&engines);

    r = engines_count_misses(&engines, &backend, error);
    json_set_text(status, "backend", backend_name(backend));
    json_set_bool(status, "best_effort", backend.best_effort);
    json_set_number(status, "recursion_misses", (int64_t)backend.recursion_misses);
    survey->guards = json_set(status, "guards", json_object_new_array());
    json_set(status, "damaged", json_object_new_array());
    engines_for_each_guard(guard, &engines) {
        struct error damage;

        if (guard_check(&engines, guard, &damage) < 0)
            add_damaged(status, guard, &damage);
        else if (r == 0)
            r = add_guard(survey, guard, guard.engine == engines.items, error);
    }
    if (r == 0)
        r = foreign_list(foreign, error);
    json_for_each(record, foreign)
        add_foreign(survey, record);
    return r;
}

static int gather(void *context, struct text *reply, struct error *error)
{
    AUTO_JSON json_object *status = json_object_new_object();
    CLEANUP(survey_free) struct survey survey = {0};
    int r = survey_under_lock(&survey, status, error);

    (void)context;
    for (size_t i = 0; r == 0 && i < survey.spec_count; i++) {
        add_paths(json_item(survey.guards, i), &survey.specs[i]);
        add_additions(json_item(survey.guards, i), &survey.specs[i]);
    }
    text_add(reply, json_line(status));
    return r;
}

int status_gather(json_object **status, struct error *error)
{
    AUTO_TEXT struct text reply = {0};
    int r = errand_run((struct errand){gather, .apart = true}, &reply, error);

    *status = r < 0 ? NULL : json_tokener_parse(reply.data);
    return r;
}
