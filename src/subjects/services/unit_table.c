#include "subjects/services/unit_table.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "kernel/marks.h"
#include "subjects/services/settings.h"

/* Fills the table that is not in use, and then turns the hooks to it. */
static int install_table(struct guard guard, const struct spec *spec, struct error *error)
{
    struct mark choice = {{guard.slot->ledger.id, LG_MARK_UNIT_TABLE, 0}, 0};

    bpf_map_lookup_elem(guard.enforcer->maps[ENFORCER_MARKS], &choice.key, &choice.value);
    choice.value = choice.value == LG_TABLE_UNITS ? LG_TABLE_UNITS_OTHER : LG_TABLE_UNITS;

    int r = marks_set_names(guard, choice.value, &units_setting, &spec->values, error);

    return r < 0 ? r : marks_set(guard.enforcer, choice, error);
}

int units_install(struct guard guard, const struct spec *spec, struct error *error)
{
    struct lg_guard *slot = enforcer_slot(guard.enforcer, guard.slot->ledger.id);

    if (!VALUES(spec, units)->count && !(slot->flags & LG_GUARD_UNITS))
        return 0;

    int r = install_table(guard, spec, error);

    /* An attached cgroup may take a unit in. */
    if (r == 0)
        slot->flags |= LG_GUARD_UNITS | (spec->supervised ? 0 : LG_GUARD_SHELTERS);
    return r;
}
