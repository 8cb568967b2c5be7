#include "guard/amend.h"

#include <limits.h>
#include <string.h>

#include "base/alloc.h"
#include "base/text.h"
#include "guard/guard.h"
#include "guard/protect.h"
#include "kernel/record.h"
#include "policy/paths.h"
#include "spec/spec.h"

void amendment_free(struct amendment *amendment)
{
    free(amendment->pids);
    strlist_free(&amendment->units);
    strlist_free(&amendment->checkouts);
    strlist_free(&amendment->paths);
}

int amendment_add(struct amendment *amendment, const char *kind, const char *value,
                  struct error *error)
{
    uint64_t pid;
    char *item;

    if (same_string(kind, "pid")) {
        if (parse_number(value, INT_MAX, &pid) < 0 || pid == 0)
            return error_set(error, EINVAL, "\"%s\" is not a PID", value);
        *ARRAY_PUSH(amendment->pids, amendment->pid_count) = (pid_t)pid;
    } else if (same_string(kind, "unit")) {
        if (policy_unit_name(value, &item, error) < 0)
            return -EINVAL;
        strlist_push(&amendment->units, item);
    } else {
        if (policy_path(value, NULL, amendment->home, &item, error) < 0)
            return -EINVAL;
        strlist_push(same_string(kind, "path") ? &amendment->paths : &amendment->checkouts, item);
    }
    return 0;
}

static int not_protected(json_object *record, const char *item, struct error *error)
{
    return error_set(error, ENOENT, "guard %s does not protect %s", json_get_text(record, "name"),
                     item);
}

/* Naming something to protect turns its rule on, but cannot undo an --allow. */
static int turn_on(json_object *record, enum lg_rule number, struct error *error)
{
    json_object *rule = spec_rule(record, number);

    if (json_get_bool(rule, "switched_off"))
        return error_set(error, EPERM, "the rule %s is switched off in guard %s",
                         json_get_text(rule, "id"), json_get_text(record, "name"));
    json_set_bool(rule, "on", true);
    return 0;
}

static int amend_path(json_object *record, bool protects, const char *path, struct error *error)
{
    if (protects) {
        spec_list_add(record, "paths", path);
        return turn_on(record, LG_RULE_PATH, error);
    }

    AUTO_FREE char *real = realpath(path, NULL);
    bool found = false;

    for (size_t i = json_count(json_get(record, "paths")); i > 0; i--) {
        const char *other = json_object_get_string(json_item(json_get(record, "paths"), i - 1));
        AUTO_FREE char *other_real = realpath(other, NULL);

        if (same_string(path, other) || (real && other_real && same_string(real, other_real)))
            found = json_object_array_del_idx(json_get(record, "paths"), i - 1, 1) == 0;
    }
    return found ? 0 : not_protected(record, path, error);
}

static int amend_checkout(json_object *record, bool protects, const char *path, struct error *error)
{
    AUTO_FREE char *root = policy_checkout_root(path);
    bool follows_names = !json_get_bool(record, "supervised");

    if (!protects) {
        const char *name = root ? root : path;

        if (follows_names)
            spec_list_remove(record, "own_checkouts", name);
        return spec_list_remove(record, "checkouts", name) ? 0 : not_protected(record, name, error);
    }
    if (!root)
        return error_set(error, ENOENT, "%s is not in a git checkout", path);
    spec_list_add(record, "checkouts", root);
    if (follows_names)
        spec_list_add(record, "own_checkouts", root);
    return turn_on(record, LG_RULE_CHECKOUT, error);
}

static int amend_unit(json_object *record, bool protects, const char *unit, struct error *error)
{
    if (protects) {
        spec_list_add(record, "units", unit);
        return protect_check_units(record, error);
    }

    AUTO_FREE char *real = protect_real_unit(unit);
    bool found = spec_list_remove(record, "units", unit);

    return spec_list_remove(record, "units", real) || found ? 0
                                                            : not_protected(record, unit, error);
}

static int amend_record(const struct amendment *amendment, json_object *record, struct error *error)
{
    int r = 0;

    strlist_for_each(unit, &amendment->units)
        r = r < 0 ? r : amend_unit(record, amendment->protects, unit, error);
    strlist_for_each(path, &amendment->checkouts)
        r = r < 0 ? r : amend_checkout(record, amendment->protects, path, error);
    strlist_for_each(path, &amendment->paths)
        r = r < 0 ? r : amend_path(record, amendment->protects, path, error);
    return r;
}

static int check_pids(const struct amendment *amendment, const struct engine *engine,
                      const struct lg_guard *guard, json_object *record,
                      const struct census *census, struct error *error)
{
    for (size_t i = 0; i < amendment->pid_count; i++) {
        pid_t pid = amendment->pids[i];
        const struct lg_census_row *row = protect_find_process(census, pid, error);
        AUTO_FREE char *item = xasprintf("PID %d", pid);

        if (!row)
            return -ESRCH;
        if (amendment->protects)
            continue;
        if (!protect_covers(engine, guard, NULL, row))
            return not_protected(record, item, error);
        if (row->local_pid == json_get_number(record, "supervisor"))
            return error_set(error, EPERM, "%s is the supervisor, which is always protected", item);
    }
    return 0;
}

static int amend_pids(const struct amendment *amendment, const struct engine *engine,
                      struct lg_guard *guard, const struct census *census, struct error *error)
{
    int r = 0;

    if (amendment->pid_count)
        protect_forget_dead(engine, census);
    for (size_t i = 0; r == 0 && i < amendment->pid_count; i++)
        if (amendment->protects)
            r = protect_pid(engine, guard, census, amendment->pids[i], error);
        else
            unprotect_pid(engine, guard, protect_find_process(census, amendment->pids[i], error));
    return r;
}

int amendment_apply(const struct amendment *amendment, const char *name, struct error *error)
{
    AUTO_ENGINE(engine);
    AUTO_CENSUS struct census census = {0};
    int r = guards_open(&engine, error);

    if (r < 0)
        return r;

    struct lg_guard *guard = guard_require(&engine, name, error);

    if (!guard)
        return -ENOENT;

    AUTO_JSON json_object *record = guard_record(guard);

    if (!record)
        return error_set(error, ENOENT, "the record of guard %s is gone; detach it", name);
    r = census_take(&census, error);
    if (r == 0)
        r = check_pids(amendment, &engine, guard, record, &census, error);
    if (r == 0)
        r = amend_record(amendment, record, error);
    if (r == 0)
        r = protect_apply(&engine, guard, record, error);
    if (r == 0)
        r = record_write(name, record, error);
    if (r < 0)
        return r;
    if (!amendment->protects)
        strlist_for_each(unit, &amendment->units)
            unprotect_unit(&engine, guard, unit);
    return amend_pids(amendment, &engine, guard, &census, error);
}
