#include "kernel/fill.h"

#include <string.h>

#include "base/alloc.h"
#include "kernel/connect.h"
#include "kernel/legend.h"
#include "kernel/marks.h"
#include "kernel/pids.h"
#include "kernel/record.h"
#include "kernel/uncommitted.h"
#include "kernel/units.h"

static int fill_tables(struct guard guard, const struct spec *spec, struct error *error)
{
    AUTO_FREE struct lg_rule_row *rows = xcalloc(spec->rule_count, sizeof(*rows));
    const struct policy_table tables[] = {
        [LG_TABLE_COMMANDS] = spec->tables.commands,
        [LG_TABLE_ENV] = spec->tables.env,
        [LG_TABLE_RULES] = {(uint32_t *)rows, spec->rule_count * sizeof(*rows) / sizeof(uint32_t)},
    };
    int r = 0;

    for (size_t i = 0; i < spec->rule_count; i++) {
        __u64 hash = hash_text(spec->rules[i].id, strlen(spec->rules[i].id));

        memcpy(rows[i].id_hash, &hash, sizeof(hash));
        rows[i].waivable = spec->rules[i].waivable;
        snprintf(rows[i].id, sizeof(rows[i].id), "%s", spec->rules[i].id);
    }
    for (size_t i = 0; r == 0 && i < ARRAY_SIZE(tables); i++)
        r = marks_set_table(guard.engine, guard.slot, i, tables[i].words, tables[i].count, error);
    return r;
}

static int fill_pids(struct guard guard, const struct spec *spec, struct error *error)
{
    AUTO_CENSUS struct census census = {0};
    int r = spec->pid_count ? census_take(guard.engine, &census, error) : 0;

    for (size_t i = 0; r == 0 && i < spec->pid_count; i++)
        r = pids_protect(guard, &census, spec->pids[i], error);
    return r;
}

/* The marks that resolving a spec's paths makes anew. */
static bool comes_of_resolving(__u32 kind)
{
    return kind == LG_MARK_ANCHOR || (kind & ~0xff) == LG_MARKS_OF_FILES ||
           (kind & ~0xff) == LG_MARKS_OF_GIT;
}

__u32 fill_rules_on(const struct spec *spec)
{
    __u32 rules = 0;

    for (int rule = 0; rule < LG_BUILTIN_RULES; rule++)
        rules |= (__u32)spec_rule_on(spec, rule) << rule;
    return rules;
}

static int fill_protections(struct guard guard, const struct spec *spec, struct error *error)
{
    __u32 id = guard.slot->ledger.id;
    struct lg_guard *slot = engine_slot(guard.engine, id);
    AUTO_MARKS struct marks marks = {0};

    for (const struct anchor *at = spec->anchors; at < spec->anchors + spec->anchor_count; at++)
        *ARRAY_PUSH(marks.items, marks.count) = (struct mark){
            {id, LG_MARK_ANCHOR, at->hash}, at->slot << LG_ANCHOR_SLOT_SHIFT | at->flags};
    for (const struct spec_mark *at = spec->marks; at < spec->marks + spec->mark_count; at++)
        *ARRAY_PUSH(marks.items, marks.count) = (struct mark){{id, at->kind, at->hash}, at->value};

    int r = uncommitted_install(guard, spec, error);

    if (r == 0)
        r = marks_replace(guard, &marks, comes_of_resolving, error);
    if (r == 0)
        r = units_install(guard.engine, slot, &spec->units, error);
    if (r == 0)
        r = legend_install_record(guard, spec, error);
    if (r == 0)
        r = record_write(guard, spec, error);
    if (r == 0)
        slot->rules_on |= fill_rules_on(spec);
    return r;
}

int fill_new_guard(struct guard guard, const struct spec *spec, struct error *error)
{
    struct lg_guard *slot = engine_slot(guard.engine, guard.slot->ledger.id);
    int r = fill_tables(guard, spec, error);

    slot->flags = (spec->audit ? LG_GUARD_AUDIT : 0) | (spec->engages_env ? LG_GUARD_ENV : 0);
    slot->rule_count = spec->rule_count;
    slot->pids_max = spec->pids_max;
    if (r == 0)
        r = legend_install_program(guard, error);
    if (r == 0)
        r = fill_pids(guard, spec, error);
    if (r == 0)
        r = connect_install(guard, spec, error);
    if (r == 0 && spec_rule_on(spec, LG_RULE_DATABASE))
        r = marks_set_names(guard, LG_TABLE_DATABASES, &spec->databases_allow, error);
    return r < 0 ? r : fill_protections(guard, spec, error);
}

int fill_amended_guard(struct guard guard, const struct spec *old, const struct spec *spec,
                       struct error *error)
{
    AUTO_MARKS struct marks before = {0};
    struct error second;
    int r = marks_list(guard, &before, error);

    if (r < 0)
        return r;
    r = fill_protections(guard, spec, error);
    if (r < 0 && (marks_replace(guard, &before, NULL, &second) < 0 ||
                  units_install(guard.engine, engine_slot(guard.engine, guard.slot->ledger.id),
                                &old->units, &second) < 0))
        error_set(error, r, "%s\n  Part of the change could not be undone: %s", error->text,
                  second.text);
    return r;
}
