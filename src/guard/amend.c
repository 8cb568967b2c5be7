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
    const struct text *record;
    const struct spec *spec;
};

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

static int work_out(const struct amendment *amendment, const struct text *record, struct spec *spec,
                    struct error *error)
{
    const struct user *caller = amendment->caller;
    AUTO_USER struct user owner = {0};
    int r = spec_decode(record, SPEC_PINNED, spec, error);

    if (r == 0)
        r = spec_edit_as(caller, amend_spec, amendment, spec, error);
    if (r == -EACCES && caller->is_other)
        r = amend_spec(spec, amendment, error);
    if (r < 0)
        return r;
    anchors_reset(spec);
    user_by_id(spec->caller == SPEC_NOBODY ? caller->uid : spec->caller, &owner);
    r = anchors_resolve_as(&owner, spec, error);
    if (r == 0)
        r = anchors_resolve_as(caller, spec, error);
    return r < 0 ? r : anchors_resolve_rest(spec, error);
}

static int open_guard(struct enforcer *enforcer, const struct amendment *amendment,
                      struct guard *guard, struct text *record, struct error *error)
{
    const char *name = amendment->guard;
    int r = guards_open(enforcer, false, error);

    *guard = guard_find(enforcer, name, 0);
    if (r == 0 && amendment->member && guard->slot && guard->slot->member != amendment->member)
        return error_set(
            error, EPERM,
            "guard %s was not made for you by the service.\n  Only root can change it.", name);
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

    return open_guard(&enforcer, context, &guard, record, error);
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
            return spec_lacks(change->spec, item, error);
        if (!amendment->protects && row->local_pid == change->spec->supervisor)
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
    int r = open_guard(&enforcer, change->amendment, &guard, reply, error);

    if (r == 0 && !same_string(reply->data, text_string(change->record)))
        return error_set(error, ESTALE, "guard %s keeps changing", change->spec->name);
    if (r == 0)
        r = spec_decode(reply, SPEC_PINNED, &old, error);
    if (r == 0)
        r = census_take(guard.enforcer, &census, error);
    if (r == 0 && change->amendment->member &&
        (!census_find(&census, change->amendment->asker) ||
         census_row_in(census_find(&census, change->amendment->asker), guard.slot->id)))
        return error_set(
            error, EPERM,
            "a job cannot change its own guard.\n  Ask the user to run this in another terminal.");
    if (r == 0)
        r = check_pids(change, guard, &census, &changing, error);
    if (r < 0)
        return r;
    for (size_t i = 0; r == 0 && protects && i < changing.count; i++)
        r = pids_protect(guard, &census, (pid_t)changing.rows[i].local_pid, error);
    if (r == 0)
        r = fill_amended_guard(guard, &old, change->spec, error);
    /* Either to undo a refused `protect`, or as the last step of an `unprotect`. */
    for (size_t i = 0; protects == (r < 0) && i < changing.count; i++)
        pids_unprotect(guard, &changing.rows[i]);
    return r;
}

static int fetch_apart(const struct amendment *amendment, struct text *record, struct error *error)
{
    return errand_run((struct errand){fetch, (void *)amendment, .apart = true}, record, error);
}

static int store_apart(const struct amendment *amendment, const struct text *record,
                       const struct spec *spec, struct error *error)
{
    return errand_run(
        (struct errand){store, &(struct change){amendment, record, spec}, .apart = true}, NULL,
        error);
}

const struct amender root_amender = {fetch_apart, store_apart};

int amendment_apply(const struct amendment *amendment, const struct amender *amender,
                    struct error *error)
{
    for (;;) {
        AUTO_TEXT struct text record = {0};
        AUTO_SPEC struct spec spec = {0};
        int r = amender->fetch(amendment, &record, error);

        if (r == 0)
            r = work_out(amendment, &record, &spec, error);
        if (r < 0)
            return r;
        r = amender->store(amendment, &record, &spec, error);
        if (r != -ESTALE)
            return r < 0 ? r : SUBJECTS_ASK(amended, &spec, error);
    }
}
