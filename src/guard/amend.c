#include "guard/amend.h"

#include <string.h>

#include "base/alloc.h"
#include "guard/guard.h"
#include "kernel/fill.h"
#include "kernel/pids.h"
#include "kernel/record.h"
#include "policy/paths.h"
#include "spec/anchors.h"
#include "spec/codec.h"
#include "spec/units.h"
#include "sys/errand.h"

/* The new spec is worked out without the lock, and stored only if the old one still stands. */
struct change {
    const struct amendment *amendment;
    struct text record;
    struct spec spec;
};

static void change_free(struct change *change)
{
    text_free(&change->record);
    spec_free(&change->spec);
}

void amendment_free(struct amendment *amendment)
{
    free(amendment->pids);
    strlist_free(&amendment->units);
    strlist_free(&amendment->checkouts);
    strlist_free(&amendment->paths);
    strlist_free(&amendment->writable);
}

static int not_protected(const struct spec *spec, const char *item, struct error *error)
{
    return error_set(error, ENOENT, "guard %s does not protect %s", spec->name, item);
}

/* Naming something to protect turns its rule on, but cannot undo an --allow. */
static int turn_on(struct spec *spec, enum lg_rule number, struct error *error)
{
    if (spec->rules[number].state == RULE_OFF)
        return error_set(error, EPERM, "the rule %s is switched off in guard %s",
                         spec->rules[number].id, spec->name);
    spec->rules[number].state = RULE_ON;
    return 0;
}

static int amend_path(struct spec *spec, bool protects, const char *path, struct error *error)
{
    if (protects) {
        strlist_add_once(&spec->paths, path);
        return turn_on(spec, LG_RULE_PATH, error);
    }

    /* Asking no file system, a path that hangs can still be given up. */
    if (strlist_remove(&spec->paths, path))
        return 0;

    AUTO_FREE char *real = realpath(path, NULL);
    bool found = false;

    for (size_t i = spec->paths.count; real && i-- > 0;) {
        AUTO_FREE char *other = realpath(spec->paths.items[i], NULL);

        if (other && same_string(real, other))
            found = strlist_remove(&spec->paths, spec->paths.items[i]);
    }
    return found ? 0 : not_protected(spec, path, error);
}

static int amend_checkout(struct spec *spec, bool protects, const char *path, struct error *error)
{
    AUTO_FREE char *root = NULL;
    bool is_listed = !protects && strlist_has(&spec->checkouts, path);
    int r = is_listed ? 0 : policy_checkout_root(path, &root, error);

    if (r < 0)
        return r;
    if (!protects) {
        const char *name = root ? root : path;

        if (!spec->supervised) {
            strlist_remove(&spec->own_checkouts, name);
            strlist_remove(&spec->ground, name);
        }
        return strlist_remove(&spec->checkouts, name) ? 0 : not_protected(spec, name, error);
    }
    if (!root)
        return error_set(error, ENOENT, "%s is not in a git checkout", path);
    strlist_add_once(&spec->checkouts, root);
    if (!spec->supervised)
        spec_adopt_checkout(spec, root);
    return turn_on(spec, LG_RULE_CHECKOUT, error);
}

static int amend_writable(struct spec *spec, bool adds, const char *path, struct error *error)
{
    if (!spec_rule_on(spec, LG_RULE_WRITE_OUTSIDE) && !spec_rule_on(spec, LG_RULE_UNCOMMITTED))
        return error_set(error, EINVAL, "guard %s has no rule that write.allow is an exception to",
                         spec->name);
    if (adds)
        strlist_add_once(&spec->write_allow, path);
    else if (!strlist_remove(&spec->write_allow, path))
        return error_set(error, ENOENT, "guard %s does not have %s in write.allow", spec->name,
                         path);
    return 0;
}

static int amend_spec(struct spec *spec, const void *context, struct error *error)
{
    const struct amendment *amendment = context;
    int r = 0;

    strlist_for_each(unit, &amendment->units)
        if (amendment->protects)
            units_add(&spec->units, unit);
        else if (!units_remove(&spec->units, unit))
            return not_protected(spec, unit, error);
    strlist_for_each(path, &amendment->checkouts)
        r = r < 0 ? r : amend_checkout(spec, amendment->protects, path, error);
    strlist_for_each(path, &amendment->paths)
        r = r < 0 ? r : amend_path(spec, amendment->protects, path, error);
    strlist_for_each(path, &amendment->writable)
        r = r < 0 ? r : amend_writable(spec, amendment->protects, path, error);
    return r < 0 ? r : units_check(spec, error);
}

static int work_out(struct change *change, struct error *error)
{
    const struct user *caller = change->amendment->caller;
    struct spec *spec = &change->spec;
    AUTO_USER struct user owner = {0};
    int r = spec_decode(&change->record, SPEC_PINNED, spec, error);

    if (r == 0)
        r = spec_edit_as(caller, amend_spec, change->amendment, spec, error);
    if (r == -EACCES && caller->is_other)
        r = amend_spec(spec, change->amendment, error);
    if (r < 0)
        return r;
    anchors_reset(spec);
    user_by_id(spec->caller == SPEC_NOBODY ? caller->uid : spec->caller, &owner);
    r = anchors_resolve_as(&owner, spec, error);
    if (r == 0)
        r = anchors_resolve_as(caller, spec, error);
    return r < 0 ? r : anchors_resolve_rest(spec, error);
}

static int open_guard(struct engines *engines, const char *name, struct guard *guard,
                      struct text *record, struct error *error)
{
    int r = guards_open(engines, false, error);

    *guard = guard_find(engines, name, 0);
    if (r == 0 && !guard->slot)
        return error_set(error, ENOENT,
                         record_exists(name)
                             ? "guard %s has another layout, so only its own build can change it"
                             : "no guard is named %s.\n  `liveguard-bpf status` lists them.",
                         name);
    return r < 0 ? r : record_read_bytes(guard->engine->build, name, record, error);
}

static int fetch(void *context, struct text *record, struct error *error)
{
    AUTO_ENGINES(engines);
    struct guard guard;

    return open_guard(&engines, ((struct change *)context)->amendment->guard, &guard, record,
                      error);
}

/* Gives the processes whose protection is to change. */
static int check_pids(const struct change *change, struct guard guard, const struct census *census,
                      struct census *changing, struct error *error)
{
    const struct amendment *amendment = change->amendment;

    for (size_t i = 0; i < amendment->pid_count; i++) {
        const struct lg_census_row *row = pids_find(census, amendment->pids[i], error);
        AUTO_FREE char *item = xasprintf("PID %d", amendment->pids[i]);

        if (!row)
            return -ESRCH;
        if (pids_protected(guard, row) != amendment->protects)
            *ARRAY_PUSH(changing->rows, changing->count) = *row;
        else if (!amendment->protects)
            return not_protected(&change->spec, item, error);
        if (!amendment->protects && row->local_pid == change->spec.supervisor)
            return error_set(error, EPERM, "%s is the supervisor, which is always protected", item);
    }
    return pids_forget_dead(guard.engine, census, error);
}

static int store(void *context, struct text *reply, struct error *error)
{
    const struct change *change = context;
    bool protects = change->amendment->protects;
    AUTO_ENGINES(engines);
    AUTO_CENSUS struct census census = {0};
    AUTO_CENSUS struct census changing = {0};
    AUTO_SPEC struct spec old = {0};
    struct guard guard;
    int r = open_guard(&engines, change->spec.name, &guard, reply, error);

    if (r == 0 && !same_string(reply->data, change->record.data))
        return error_set(error, ESTALE, "guard %s keeps changing", change->spec.name);
    if (r == 0)
        r = spec_decode(reply, SPEC_PINNED, &old, error);
    if (r == 0)
        r = census_take(guard.engine, &census, error);
    if (r == 0)
        r = check_pids(change, guard, &census, &changing, error);
    if (r < 0)
        return r;
    for (size_t i = 0; r == 0 && protects && i < changing.count; i++)
        r = pids_protect(guard, &census, (pid_t)changing.rows[i].local_pid, error);
    if (r == 0)
        r = fill_amended_guard(guard, &old, &change->spec, error);
    /* Either to undo a refused `protect`, or as the last step of an `unprotect`. */
    for (size_t i = 0; protects == (r < 0) && i < changing.count; i++)
        pids_unprotect(guard, &changing.rows[i]);
    return r;
}

int amendment_apply(const struct amendment *amendment, struct error *error)
{
    for (;;) {
        CLEANUP(change_free) struct change change = {.amendment = amendment};
        int r = errand_run((struct errand){fetch, &change, .apart = true}, &change.record, error);

        if (r == 0)
            r = work_out(&change, error);
        if (r < 0)
            return r;
        r = errand_run((struct errand){store, &change, .apart = true}, NULL, error);
        if (r != -ESTALE)
            return r;
    }
}
