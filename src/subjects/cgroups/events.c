#include "subjects/cgroups/events.h"

#include "events/describe.h"
#include "stranger_abi.h"
#include "sys/cgroup.h"

static void set_cgroup_file(const struct denial *denial)
{
    AUTO_FREE char *mount = cgroup_path("");

    denial_set_process(denial);
    denial_set_path(denial, "path", mount);
    json_set_text(denial->target, "operation", "write");
}

static void set_limit(const struct denial *denial)
{
    denial_set_process(denial);
    json_set_number(denial->target, "limit", denial->raw->detail);
}

const struct event_kind cgroup_file_kind = {LG_KIND_CGROUP_FILE, "file",
                                            .set_target = set_cgroup_file};
const struct event_kind pids_kind = {LG_KIND_PIDS, "pids", .set_target = set_limit};

static char *on_cgroup_control(const struct denial *denial)
{
    const char *outcome = "The move could not be refused, but the process is kept out of the job's "
                          "hands, and is put back";
    bool is_enforced = denial->raw->action == LG_AUDITED && !denial->spec->audit;

    switch (denial->raw->detail) {
    case LG_CGROUP_HAS_STRANGER:
        return xstrdup("this cgroup holds a process that the job has pulled in, and that is not "
                       "the job's. To let it happen: --allow cgroup-control");
    case LG_CGROUP_IS_TRAP:
        return xstrdup("this cgroup is frozen, or a cgroup.kill or cgroup.freeze over it is open, "
                       "so an outsider that was moved in could not be saved. Move processes in "
                       "first. To let it happen: --allow cgroup-control");
    case LG_CGROUP_PULLED:
    case LG_CGROUP_PULLED_INTO_TRAP:
        return xasprintf("process %u is not the job's to move. %s%s. To let it happen: --allow "
                         "cgroup-control",
                         denial->raw->target.pid,
                         is_enforced ? outcome : "Move a child of the test",
                         is_enforced && denial->raw->detail == LG_CGROUP_PULLED_INTO_TRAP
                             ? ". Since a cgroup.kill over it was open, the mover was killed"
                             : "");
    default:
        return NULL;
    }
}

void cgroups_advise(const struct denial *denial)
{
    AUTO_FREE char *advice =
        denial->raw->rule == LG_RULE_CGROUP_CONTROL ? on_cgroup_control(denial) : NULL;

    if (advice)
        denial_advise(denial, advice);
}

bool cgroups_describe(struct text *text, json_object *event)
{
    if (event_is(event, "pids"))
        json_fill(text, " fork beyond the pids limit of {limit}", json_get(event, "target"));
    return event_is(event, "pids");
}
