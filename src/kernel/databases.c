#include "kernel/databases.h"

#include "kernel/marks.h"
#include "policy/names.h"

int databases_install(struct guard guard, const struct spec *spec, struct error *error)
{
    struct policy_table table;

    if (!spec_rule_on(spec, LG_RULE_DATABASE))
        return 0;

    /* PostgreSQL tells "App" from "app". */
    int r = names_compile(&spec->databases_allow, false, &table, error);

    if (r == 0)
        r = marks_set_table(guard.engine, guard.slot, LG_TABLE_DATABASES, table.words, table.count,
                            error);
    free(table.words);
    return r < 0 ? error_prefix(error, r, "databases.allow: ") : 0;
}
