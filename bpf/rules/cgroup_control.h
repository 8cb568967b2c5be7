/* The cgroup-control rule: a job manages the cgroups below its own, and no others. */
#pragma once

#include "lib/written_pid.h"
#include "state/protected.h"
#include "state/verdict.h"

/* Points the act at the file's name and cgroup, and returns its enum lg_cgroup_file. */
GLOBAL int cgroup_file_read(struct act *act, u64 dentry)
{
    if (!act)
        return LG_CGROUP_FILE_OTHER;

    u64 directory = FOLLOW(dentry, dentry, d_parent, d_inode, i_private);

    act->limit = FOLLOW(kernfs_node, directory, priv);
    act->source = dentry_name(dentry);
    return (int)mark_get(0, LG_MARK_CGROUP_FILE, name_hash(act->source));
}

GLOBAL int may_open_unprotected(u32 id, u64 cgroup, u32 role, u64 annex)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard)
        return true;
    /* The other files of its own cgroup hold its limits. */
    if (cgroup_id(cgroup) == guard->cgroup)
        return role == LG_CGROUP_FILE_STOPS ? !(guard->flags & LG_GUARD_SHELTERS)
                                            : role != LG_CGROUP_FILE_OTHER;
    if (cgroup_within(cgroup, guard->cgroup))
        return true;
    return cgroup_within(cgroup, annex) &&
           !cgroup_within(task_cgroup(bpf_get_current_task()), guard->cgroup);
}

/* Judges opening the file for writing. */
GLOBAL int cgroup_open_judge(u64 dentry, const struct lg_task *job)
{
    if (!job)
        return 0;

    struct act act = {.scope = job->scope, .kind = LG_KIND_CGROUP_FILE};
    u32 role = cgroup_file_read(&act, dentry);

    if (role == LG_CGROUP_FILE_HARMLESS)
        return 0;
    for_each_guard(id, job) {
        act.part = 0;
        if (guard_has_rule(id, LG_RULE_CGROUP_CONTROL) &&
            (cgroup_protected(act.limit, id) ||
             !may_open_unprotected(id, act.limit, role, job->annex)))
            verdict(id, LG_RULE_CGROUP_CONTROL, &act, LG_KIND_CGROUP_FILE);
    }
    return act.refused ? -EPERM : 0;
}

/* Judges moving a task through the file. */
GLOBAL int cgroup_move_judge(u64 dentry, u64 moved, const struct lg_task *job)
{
    if (!job)
        return 0;

    struct act act = {.task = moved, .scope = job->scope, .kind = LG_KIND_CGROUP_FILE};

    if (cgroup_file_read(&act, dentry) != LG_CGROUP_FILE_MEMBERS)
        return 0;
    for_each_guard(id, job) {
        if (!guard_has_rule(id, LG_RULE_CGROUP_CONTROL))
            continue;
        /* "This file cannot be spliced": callers then fall back to write(), which can be judged. */
        if (act.task == TASK_UNSEEN && !guard_audits(id))
            return -EINVAL;
        act.part = 0;
        if (act.task != TASK_UNSEEN &&
            (!task_in_guard(act.task, id) || task_protected(act.task, id)))
            verdict(id, LG_RULE_CGROUP_CONTROL, &act, LG_KIND_CGROUP_FILE);
    }
    return act.refused ? -EPERM : 0;
}
