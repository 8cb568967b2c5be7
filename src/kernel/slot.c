#include "kernel/slot.h"

#include <string.h>

#include "kernel/marks.h"

static struct lg_guard *writable(struct guard guard)
{
    return enforcer_slot(guard.enforcer, guard.slot->ledger.id);
}

/* Slots are used in turn, so that a hook that is still under way never meets a new owner. */
int slot_claim(const struct enforcer *enforcer, const struct spec *spec, struct guard *guard,
               struct error *error)
{
    int own = 0;

    enforcer_for_each_guard(other, enforcer) own +=
        spec->member && other.slot->member == spec->member;
    if (own >= LG_MEMBER_SHARE(LG_GUARDS_MAX))
        return error_set(error, EDQUOT, "you have %d guards already, which is one user's limit",
                         own);
    for (int tries = 0; tries <= LG_GUARDS_MAX; tries++) {
        __u32 id = ++enforcer->shared->guard_serial;
        struct lg_guard *slot = enforcer_slot(enforcer, id);

        if (id == 0 || slot->ledger.phase != LG_FREE)
            continue;
        *slot = (struct lg_guard){.ledger = {.id = id, .supervised = spec->supervised},
                                  .member = spec->member};
        snprintf(slot->ledger.name, sizeof(slot->ledger.name), "%s", spec->name);
        *guard = (struct guard){enforcer, slot};
        slot_set_phase(*guard, LG_FILLING);
        return 0;
    }
    return error_set(error, ENOSPC, "there are %d guards already, which is the limit",
                     LG_GUARDS_MAX);
}

int slot_switch_on(struct guard guard, __u64 cgroup, struct census *census, struct error *error)
{
    __u32 id = guard.slot->ledger.id;
    int r;

    writable(guard)->cgroup = cgroup;
    guard.enforcer->shared->attaching = true;
    __atomic_store_n(&writable(guard)->id, id, __ATOMIC_SEQ_CST);
    r = marks_set(guard.enforcer, (struct mark){{0, LG_MARK_CGROUP, cgroup}, id}, error);
    if (r == 0)
        r = census_take(guard.enforcer, census, error);
    guard.enforcer->shared->attaching = false;
    return r;
}

void slot_set_phase(struct guard guard, enum lg_phase phase)
{
    __atomic_store_n(&writable(guard)->ledger.phase, phase, __ATOMIC_SEQ_CST);
    if (phase == LG_ENDING)
        __atomic_store_n(&writable(guard)->id, 0, __ATOMIC_SEQ_CST);
}

void slot_set_pids_max(struct guard guard, __s64 limit)
{
    writable(guard)->pids_max = limit;
}

void slot_write_off(struct guard guard)
{
    writable(guard)->lost = guard.slot->events - guard.slot->ledger.tally.taken;
}

void slot_open_journal(struct guard guard, struct lg_journal journal)
{
    writable(guard)->ledger.journal = journal;
    __atomic_store_n(&writable(guard)->ledger.journal.pending, true, __ATOMIC_SEQ_CST);
}

void slot_close_journal(struct guard guard, bool was_written)
{
    if (was_written)
        writable(guard)->ledger.tally = guard.slot->ledger.journal.after;
    __atomic_store_n(&writable(guard)->ledger.journal.pending, false, __ATOMIC_SEQ_CST);
}
