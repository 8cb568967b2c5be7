#include "kernel/fill.h"

#include <string.h>

#include "base/alloc.h"
#include "kernel/legend.h"
#include "kernel/marks.h"
#include "kernel/pids.h"
#include "kernel/record.h"

static int fill_rules(struct guard guard, const struct spec *spec, struct error *error)
{
    AUTO_FREE struct lg_rule_row *rows = xcalloc(spec->rule_count, sizeof(*rows));

    for (size_t i = 0; i < spec->rule_count; i++) {
        __u64 hash = hash_text(spec->rules[i].id, strlen(spec->rules[i].id));

        memcpy(rows[i].id_hash, &hash, sizeof(hash));
        rows[i].waivable = spec->rules[i].waivable;
        snprintf(rows[i].id, sizeof(rows[i].id), "%s", spec->rules[i].id);
    }
    return marks_set_table(guard.enforcer, guard.slot, LG_TABLE_RULES, rows,
                           spec->rule_count * sizeof(*rows) / sizeof(uint32_t), error);
}

static int fill_pids(struct guard guard, const struct spec *spec, struct error *error)
{
    AUTO_CENSUS struct census census = {0};
    int r = spec->pid_count ? census_take(guard.enforcer, &census, error) : 0;

    for (size_t i = 0; r == 0 && i < spec->pid_count; i++)
        r = pids_protect(guard, &census, spec->pids[i], error);
    return r;
}

/* The marks that resolving a spec's paths makes anew. */
static bool comes_of_resolving(__u32 kind)
{
    return kind == LG_MARK_ANCHOR || lg_mark_follows_paths(kind);
}

static int fill_protections(struct guard guard, const struct spec *spec, struct error *error)
{
    __u32 id = guard.slot->ledger.id;
    struct lg_guard *slot = enforcer_slot(guard.enforcer, id);
    AUTO_MARKS struct marks marks = {0};

    for (const struct anchor *at = spec->anchors; at < spec->anchors + spec->anchor_count; at++)
        *ARRAY_PUSH(marks.items, marks.count) = (struct mark){
            {id, LG_MARK_ANCHOR, at->hash}, at->slot << LG_ANCHOR_SLOT_SHIFT | at->flags};
    for (const struct spec_mark *at = spec->marks; at < spec->marks + spec->mark_count; at++)
        *ARRAY_PUSH(marks.items, marks.count) = (struct mark){{id, at->kind, at->hash}, at->value};

    int r = 0;

    array_for_each(each, spec->tables, spec->table_count)
        r = r < 0 ? r
                  : marks_set_table(guard.enforcer, guard.slot, each->number, each->table.words,
                                    each->table.count, error);
    for_each_setting(setting) if (r == 0 && setting->table) r =
        marks_set_names(guard, setting, &spec->values, error);
    if (r == 0)
        r = marks_replace(guard, &marks, comes_of_resolving, error);
    if (r == 0)
        r = SUBJECTS_ASK(update, guard, spec, error);
    if (r == 0)
        r = legend_install_record(guard, spec, error);
    if (r == 0)
        r = record_write(guard, spec, error);
    if (r == 0)
        slot->rules_on |= spec_rules_on(spec);
    return r;
}

int fill_new_guard(struct guard guard, const struct spec *spec, struct error *error)
{
    struct lg_guard *slot = enforcer_slot(guard.enforcer, guard.slot->ledger.id);
    int r = fill_rules(guard, spec, error);

    slot->flags = (spec->audit ? LG_GUARD_AUDIT : 0) | (spec->has_engine ? LG_GUARD_ENGINE : 0);
    slot->rule_count = spec->rule_count;
    slot->pids_max = spec->pids_max;
    if (r == 0)
        r = legend_install_program(guard, error);
    if (r == 0)
        r = fill_pids(guard, spec, error);
    if (r == 0)
        r = SUBJECTS_ASK(install, guard, spec, error);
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
                  SUBJECTS_ASK(update, guard, old, &second) < 0))
        error_set(error, r, "%s\n  Part of the change could not be undone: %s", error->text,
                  second.text);
    enforcer_slot(guard.enforcer, guard.slot->ledger.id)->amendments++;
    return r;
}
