#include "guard/fill.h"

#include <string.h>

#include "base/alloc.h"
#include "guard/protect.h"
#include "kernel/marks.h"

static int fill_rules(const struct engine *engine, struct lg_guard *guard, json_object *record,
                      struct error *error)
{
    size_t count = json_count(json_get(record, "rules"));
    AUTO_FREE struct lg_rule_row *rows = xcalloc(count, sizeof(*rows));

    for (size_t i = 0; i < count; i++) {
        const char *id = json_get_text(spec_rule(record, i), "id");
        __u64 hash = hash_text(id, strlen(id));

        memcpy(rows[i].id_hash, &hash, sizeof(hash));
        rows[i].waivable = json_get_bool(spec_rule(record, i), "waivable");
        snprintf(rows[i].id, sizeof(rows[i].id), "%s", id);
    }
    guard->rule_count = count;
    return marks_set_table(engine, guard, LG_TABLE_RULES, rows,
                           count * sizeof(*rows) / sizeof(__u32), error);
}

static int mark_name(const struct engine *engine, __u32 guard, enum lg_mark_kind kind,
                     const char *name, struct error *error)
{
    return marks_set(engine, (struct mark){{guard, kind, hash_name(name, strlen(name))}, true},
                     error);
}

static int fill_marks(const struct engine *engine, __u32 guard, json_object *record,
                      struct error *error)
{
    int r = 0;

    json_for_each(binding, json_get(record, "bindings")) {
        struct lg_mark_key key = {guard, LG_MARK_BINDING, json_get_number(binding, "name")};

        if (r == 0)
            r = marks_set(engine, (struct mark){key, json_get_number(binding, "value")}, error);
    }
    json_for_each(program, json_get(record, "deputy_programs"))
        if (r == 0)
            r = mark_name(engine, guard, LG_MARK_DEPUTY_PROGRAM, json_object_get_string(program),
                          error);
    json_for_each(socket, json_get(record, "deputy_sockets")) {
        const char *address = json_object_get_string(socket);

        if (r == 0 && *address == '@')
            r = mark_name(engine, guard, LG_MARK_DEPUTY_ADDRESS, address + 1, error);
    }
    return r;
}

static int fill_pids(const struct engine *engine, struct lg_guard *guard, json_object *pids,
                     struct error *error)
{
    AUTO_CENSUS struct census census = {0};
    int r = pids ? census_take(&census, error) : 0;

    json_for_each(pid, pids)
        if (r == 0)
            r = protect_pid(engine, guard, &census, json_object_get_int(pid), error);
    return r;
}

int guard_fill(const struct engine *engine, struct lg_guard *guard, struct spec *spec,
               struct error *error)
{
    const struct policy_table *commands = &spec->tables.commands, *env = &spec->tables.env;
    json_object *record = spec->record;
    int r =
        marks_set_table(engine, guard, LG_TABLE_COMMANDS, commands->words, commands->count, error);

    guard->flags = (json_get_bool(record, "audit") ? LG_GUARD_AUDIT : 0) |
                   (json_get_bool(record, "engages_env") ? LG_GUARD_ENV : 0);
    if (spec_rule_on(record, LG_RULE_PIDS_MAX))
        guard->pids_max = json_get_number(record, "pids_max");
    if (r == 0)
        r = marks_set_table(engine, guard, LG_TABLE_ENV, env->words, env->count, error);
    if (r == 0)
        r = fill_rules(engine, guard, record, error);
    if (r == 0)
        r = fill_marks(engine, guard->ledger.id, record, error);
    if (r == 0)
        r = fill_pids(engine, guard, json_get(record, "pids"), error);
    if (r == 0)
        r = protect_apply(engine, guard, record, error);
    json_object_object_del(record, "pids");
    json_object_object_del(record, "bindings");
    return r;
}
