#include "subjects/cgroups/strangers.h"

#include <bpf/bpf.h>
#include <string.h>

#include "base/alloc.h"
#include "base/file.h"
#include "kernel/census.h"
#include "kernel/pins.h"
#include "stranger_abi.h"
#include "sys/cgroup.h"

/* A stranger can fork while it is being put back. What is left then waits for the next call. */
#define ROUNDS_MAX 16

static bool any_is_held(int map)
{
    struct lg_stranger stranger;
    struct lg_pid_key key;

    for (int i = 0; i < LG_STRANGERS_MAX && !bpf_map_get_next_key(map, i ? &key : NULL, &key); i++)
        if (bpf_map_lookup_elem(map, &key, &stranger) == 0 && !stranger.has_left)
            return true;
    return false;
}

/* A command that runs inside a job is held to cgroup-control like the rest of it. */
static bool may_move(const struct enforcer *enforcer, const struct lg_census_row *self,
                     const struct lg_census_row *row)
{
    for (int i = 0; self && i < LG_NESTING_MAX && self->guards[i]; i++) {
        const struct lg_guard *guard = enforcer_slot(enforcer, self->guards[i]);

        if (guard->id == self->guards[i] && guard->rules_on & 1U << LG_RULE_CGROUP_CONTROL &&
            !census_row_in(row, guard->id))
            return false;
    }
    return true;
}

static int move(int cgroup, pid_t pid)
{
    AUTO_FREE char *number = xasprintf("%d", pid);
    int r = cgroup < 0 ? cgroup : file_write_at(cgroup, "cgroup.procs", number);

    return r == -ESRCH ? 0 : r;
}

/* The root cgroup takes any process, but would free a member's from their limits. */
static char *refuge_for(const struct enforcer *enforcer, pid_t pid)
{
    AUTO_FREE char *at = cgroup_of(pid);

    for (char *slash; at && (slash = strrchr(at, '/')); *slash = '\0') {
        AUTO_CLOSE int directory = cgroup_open(at, &(struct error){0});

        enforcer_for_each_guard(
            guard, enforcer) if (guard.slot->member &&
                                 guard.slot->cgroup == cgroup_id(directory)) return path_parent(at);
    }
    return NULL;
}

/* systemd removes a scope as soon as it is empty. */
static int put_back(const struct enforcer *enforcer, pid_t pid, __u64 home_id, struct error *error)
{
    AUTO_CLOSE int home = cgroup_open_id(home_id);

    if (move(home, pid) == 0)
        return 0;

    AUTO_FREE char *refuge = refuge_for(enforcer, pid);
    AUTO_CLOSE int cgroup = cgroup_open(refuge ?: "/", error);

    /* A member can close their refuge, which must not fail the verbs of others. */
    errno = -move(cgroup, pid);
    return errno && !refuge
               ? error_errno(
                     error,
                     "cannot move process %d out of the job's cgroup that it was pulled into", pid)
               : 0;
}

/* Returns how many it has moved. */
static int put_back_all(const struct enforcer *enforcer, int map, struct error *error)
{
    AUTO_CENSUS struct census census = {0};
    int r = census_take(enforcer, &census, error), count = 0;
    const struct lg_census_row *self = census_find(&census, getpid());

    for (size_t i = 0; r == 0 && i < census.count; i++) {
        const struct lg_census_row *row = &census.rows[i];
        struct lg_pid_key key = {.tgid = row->tgid, .start_time = row->start_time};
        struct lg_stranger stranger;

        if (row->local_pid && bpf_map_lookup_elem(map, &key, &stranger) == 0 &&
            !stranger.has_left && may_move(enforcer, self, row)) {
            r = put_back(enforcer, (pid_t)row->local_pid, stranger.home, error);
            count++;
        }
    }
    return r < 0 ? r : count;
}

int strangers_put_back(const struct enforcer *enforcer, struct error *error)
{
    AUTO_CLOSE int map = pins_open(enforcer->build, "maps", "strangers");
    int r = map >= 0;

    if (map < 0 && errno != ENOENT)
        return error_errno(error, "cannot open the table of processes that jobs have pulled in");
    for (int round = 0; r > 0 && round < ROUNDS_MAX && any_is_held(map); round++)
        r = put_back_all(enforcer, map, error);
    return r < 0 ? r : 0;
}
