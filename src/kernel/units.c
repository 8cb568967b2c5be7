#include "kernel/units.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "kernel/marks.h"

/* Fills the table that is not in use, and then turns the hooks to it. */
static int install_table(struct guard guard, const struct strlist *units, struct error *error)
{
    struct mark choice = {{guard.slot->ledger.id, LG_MARK_UNIT_TABLE, 0}, 0};

    bpf_map_lookup_elem(guard.engine->maps[ENGINE_MARKS], &choice.key, &choice.value);
    choice.value = choice.value == LG_TABLE_UNITS ? LG_TABLE_UNITS_OTHER : LG_TABLE_UNITS;

    int r = marks_set_names(guard, choice.value, units, error);

    return r < 0 ? r : marks_set(guard.engine, choice, error);
}

/* systemd puts an underscore before a cgroup's name that could clash with a control file. */
static __u64 cgroup_hash(const char *unit, bool escaped)
{
    AUTO_FREE char *name = xasprintf("%s%s", escaped ? "_" : "", unit);

    return hash_name(name, strlen(name));
}

static bool is_unit_mark(__u32 kind)
{
    return kind == LG_MARK_UNIT;
}

/* The programs of version 0.1.0 know a unit only by a mark for its cgroup's exact name. */
static int install_marks(struct guard guard, const struct strlist *units, struct error *error)
{
    AUTO_MARKS struct marks marks = {0};

    strlist_for_each(unit, units) {
        if (strpbrk(unit, "*?["))
            return error_set(error, ENOTSUP,
                             "this guard was made by version 0.1.0, which knows no glob such as %s."
                             "\n  Name each unit, or detach the guard and attach it again.",
                             unit);
        for (int escaped = 0; escaped <= 1; escaped++)
            *ARRAY_PUSH(marks.items, marks.count) = (struct mark){
                {guard.slot->ledger.id, LG_MARK_UNIT, cgroup_hash(unit, escaped)}, true};
    }
    return marks_replace(guard, &marks, is_unit_mark, error);
}

int units_install(const struct engine *engine, struct lg_guard *guard, const struct strlist *units,
                  struct error *error)
{
    if (!units->count && !(guard->flags & LG_GUARD_UNITS))
        return 0;

    int r = same_string(engine->build, LG_LAYOUT)
                ? install_marks((struct guard){engine, guard}, units, error)
                : install_table((struct guard){engine, guard}, units, error);

    /* An attached cgroup may take a unit in. */
    if (r == 0)
        guard->flags |= LG_GUARD_UNITS | (guard->ledger.supervised ? 0 : LG_GUARD_SHELTERS);
    return r;
}
