#include "subjects/services/units.h"

#include <fnmatch.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "policy/glob.h"
#include "policy/suggest.h"
#include "sys/cgroup.h"

static char *real_unit(const char *unit)
{
    static const char *const directories[] = {"/etc/systemd/system", "/run/systemd/system",
                                              "/usr/lib/systemd/system", "/lib/systemd/system"};

    for (size_t i = 0; i < ARRAY_SIZE(directories); i++) {
        AUTO_FREE char *path = path_join(directories[i], unit);
        AUTO_FREE char *file = realpath(path, NULL);
        const char *name = file ? strrchr(file, '/') + 1 : "";
        const char *suffix = strrchr(unit, '.');

        /* A link to a template is an instance, and one to /dev/null is a mask. */
        if (suffix && ends_with(name, suffix) && !strstr(name, "@."))
            return xstrdup(name);
    }
    return xstrdup(unit);
}

int units_full_name(const char *name, char **unit, struct error *error)
{
    const char *suffix = strrchr(name, '.') ?: "";
    bool has_processes = word_in(suffix, ".service .scope .slice .socket .mount .swap .*");
    AUTO_FREE char *full = xasprintf("%s%s", name, has_processes ? "" : ".service");

    if (!*name || name[strspn(name, ALNUM ":-_.\\@*?[]!")] || strchr(".@", *name) ||
        strlen(full) > LG_UNIT_NAME_MAX)
        return error_set(error, EINVAL, "\"%.300s\" is not the name of a unit", name);
    if (word_in(suffix, ".target .timer .path .automount .device"))
        return error_set(error, EINVAL, "the unit %s has no processes; name its service", name);
    if (strrchr(full, '.')[-1] == '@')
        return error_set(error, EINVAL,
                         "the unit %s is a template; name an instance, or all as %.*s*", name,
                         (int)strcspn(name, "@") + 1, name);
    if (strchr(name, '[') && glob_check(name, error) < 0)
        return -EINVAL;
    *unit = TAKE(full);
    return 0;
}

void units_add(struct strlist *units, const char *unit)
{
    AUTO_FREE char *real = real_unit(unit);

    strlist_add_once(units, unit);
    strlist_add_once(units, real);
}

bool units_remove(struct strlist *units, const char *unit)
{
    AUTO_FREE char *real = real_unit(unit);
    bool found = strlist_remove(units, unit);

    return strlist_remove(units, real) || found;
}

/* systemd puts an underscore before a cgroup's name that could clash with a control file. */
static bool names_cgroup(const char *unit, const char *name)
{
    return fnmatch(unit, name, FNM_NOESCAPE) == 0 ||
           (*name == '_' && fnmatch(unit, name + 1, FNM_NOESCAPE) == 0);
}

const char *units_around(const struct strlist *units, const char *cgroup)
{
    AUTO_FREE char *names = cgroup ? xstrdup(cgroup) : NULL;

    for (char *rest = names, *name; (name = strsep(&rest, "/"));)
        strlist_for_each(unit, units)
            if (names_cgroup(unit, name))
                return unit;
    return NULL;
}

int units_check(const struct strlist *units, const char *cgroup, struct error *error)
{
    const char *around = units_around(units, cgroup);

    if (!around)
        return 0;
    return error_set(error, EINVAL,
                     "cannot protect %s: it contains the job, which could then not signal itself."
                     "\n  Protect its own processes with --protect-pid.",
                     around);
}

static void warn_if_idle(const char *unit, const struct strlist *cgroups)
{
    AUTO_FREE char *real = real_unit(unit);
    const char *suffix = strrchr(real, '.');
    AUTO_FREE char *instances = xasprintf("%.*s@*%s", (int)(suffix - real), real, suffix);
    struct suggestion suggestion = {.typed = unit};
    bool has_instances = false;

    strlist_for_each(cgroup, cgroups) {
        const char *name = strrchr(cgroup, '/') + 1;

        if (names_cgroup(real, name))
            return;
        has_instances |= names_cgroup(instances, name);
        suggestion_consider(&suggestion, name);
    }
    if (has_instances)
        suggestion.best = instances;
    notice("warning: the unit %s has no process, so it is protected only once it starts%s", unit,
           suggestion_hint(&suggestion));
}

void units_warn_of_idle(const struct strlist *units)
{
    AUTO_STRLIST struct strlist cgroups = {0};

    if (units->count)
        cgroup_list("/", &cgroups);
    strlist_for_each(unit, units)
        warn_if_idle(unit, &cgroups);
}
