#include "guard/amend.h"

#include <string.h>

#include "base/alloc.h"
#include "guard/guard.h"
#include "kernel/fill.h"
#include "kernel/other_builds.h"
#include "kernel/pids.h"
#include "kernel/record.h"
#include "spec/anchors.h"
#include "spec/codec.h"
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
    values_free(&amendment->values);
}

static int amend_spec(struct spec *spec, const void *context, struct error *error)
{
    const struct amendment *amendment = context;
    int r = 0;

    for_each_setting(setting) strlist_for_each(entry, values_of(&amendment->values, setting)) r =
        r < 0 ? r : setting->amend(spec, amendment->protects, entry, error);
    return r < 0 ? r : SUBJECTS_ASK(validate, spec, error);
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

static int open_guard(struct enforcer *enforcer, const char *name, struct guard *guard,
                      struct text *record, struct error *error)
{
    int r = guards_open(enforcer, false, error);

    *guard = guard_find(enforcer, name, 0);
    if (r == 0 && !guard->slot)
        return error_set(error, ENOENT,
                         record_exists(name)
                             ? "cannot change guard %s: " OTHER_BUILD_NEWS
                             : "no guard is named %s.\n  `liveguard-bpf status` lists them.",
                         name);
    return r < 0 ? r : record_read_bytes(guard->enforcer->build, name, record, error);
}

static int fetch(void *context, struct text *record, struct error *error)
{
    AUTO_ENFORCER(enforcer);
    struct guard guard;

    return open_guard(&enforcer, ((struct change *)context)->amendment->guard, &guard, record,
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
            return spec_lacks(&change->spec, item, error);
        if (!amendment->protects && row->local_pid == change->spec.supervisor)
            return error_set(error, EPERM, "%s is the supervisor, which is always protected", item);
    }
    return pids_forget_dead(guard.enforcer, census, error);
}

static int store(void *context, struct text *reply, struct error *error)
{
    const struct change *change = context;
    bool protects = change->amendment->protects;
    AUTO_ENFORCER(enforcer);
    AUTO_CENSUS struct census census = {0};
    AUTO_CENSUS struct census changing = {0};
    AUTO_SPEC struct spec old = {0};
    struct guard guard;
    int r = open_guard(&enforcer, change->spec.name, &guard, reply, error);

    if (r == 0 && !same_string(reply->data, change->record.data))
        return error_set(error, ESTALE, "guard %s keeps changing", change->spec.name);
    if (r == 0)
        r = spec_decode(reply, SPEC_PINNED, &old, error);
    if (r == 0)
        r = census_take(guard.enforcer, &census, error);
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
            return r < 0 ? r : SUBJECTS_ASK(amended, &change.spec, error);
    }
}
