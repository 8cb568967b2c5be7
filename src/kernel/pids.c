#include "kernel/pids.h"

#include "kernel/host.h"
#include "kernel/marks.h"
#include "sys/process.h"

static struct lg_pid_key key_of(struct guard guard, const struct lg_census_row *row)
{
    return (struct lg_pid_key){guard.slot->ledger.id, row->tgid, row->start_time};
}

const struct lg_census_row *pids_find(const struct census *census, pid_t pid, struct error *error)
{
    const struct lg_census_row *row = census_find(census, pid);
    AUTO_FREE char *process = row ? NULL : process_status(pid, "Tgid");

    if (process && *process)
        row = census_find(census, (pid_t)strtol(process, NULL, 10));
    if (!row)
        error_set(error, ESRCH, "no such process: PID %d does not exist", pid);
    return row;
}

int pids_protect(struct guard guard, const struct census *census, pid_t pid, struct error *error)
{
    const struct lg_census_row *row = pids_find(census, pid, error);
    struct lg_guard *slot = enforcer_slot(guard.enforcer, guard.slot->ledger.id);

    if (!row)
        return -ESRCH;
    /* An attached cgroup may take the process in later. */
    if (!slot->ledger.supervised || census_row_in(row, slot->ledger.id))
        slot->flags |= LG_GUARD_SHELTERS;
    if (row->start_time > slot->newest_protected)
        slot->newest_protected = row->start_time;
    return marks_protect_pid(guard.enforcer, key_of(guard, row), error);
}

void pids_unprotect(struct guard guard, const struct lg_census_row *row)
{
    marks_unprotect_pid(guard.enforcer, key_of(guard, row));
}

bool pids_protected(struct guard guard, const struct lg_census_row *row)
{
    return marks_pid_protected(guard.enforcer, key_of(guard, row));
}

int pids_forget_dead(const struct enforcer *enforcer, const struct census *census,
                     struct error *error)
{
    AUTO_FREE struct lg_pid_key *keys = NULL;
    size_t count = 0;
    int r = host_sees_all_processes() ? marks_protected_pids(enforcer, &keys, &count, error) : 0;

    for (size_t i = 0; i < count; i++) {
        const struct lg_census_row *row = census_find(census, (pid_t)keys[i].tgid);

        if (!row || row->start_time != keys[i].start_time)
            marks_unprotect_pid(enforcer, keys[i]);
    }
    return r;
}
