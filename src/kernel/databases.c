#include "kernel/databases.h"

#include "kernel/marks.h"

int databases_install(struct guard guard, const struct spec *spec, struct error *error)
{
    int r = spec_rule_on(spec, LG_RULE_DATABASE)
                ? marks_set_names(guard, LG_TABLE_DATABASES, &spec->databases_allow, false, error)
                : 0;

    return r < 0 ? error_prefix(error, r, "databases.allow: ") : 0;
}
