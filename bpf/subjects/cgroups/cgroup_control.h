/* The cgroup-control rule: a job manages the cgroups below its own, and no others. */
#pragma once

#include "core/protected.h"
#include "core/stranger.h"
#include "core/verdict.h"
#include "credentials.h"
#include "subjects/cgroups/abi.h"
#include "subjects/cgroups/cgroup_switch.h"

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

struct reach_search {
    u64 cgroup;
    u64 job_cgroup_id;
    u32 uid;
    u32 found;
};

static long reach_search_step(u32 index __attribute__((unused)), struct reach_search *search)
{
    u64 cgroup = search->cgroup;

    search->found =
        READ_AT(cgroup___files, cgroup, procs_file.kn, iattr, ia_uid.val) == search->uid &&
        !cgroup_within(cgroup, search->job_cgroup_id);
    search->cgroup = cgroup_parent(cgroup);
    return search->found || !search->cgroup;
}

/* The kernel lets a process be moved by whoever may write to cgroup.procs above both ends. */
INLINE bool current_reaches_outside(const struct lg_guard *guard, u64 cgroup)
{
    u64 credentials = FOLLOW(task_struct, bpf_get_current_task(), cred);
    struct reach_search search = {cgroup, guard->cgroup,
                                  READ_AT(cred___rights, credentials, fsuid.val), false};

    slow_loop(CGROUP_DEPTH_MAX, reach_search_step, &search);
    return !search.uid || search.found;
}

/* Whether the file could harm a stranger. The helper of `run` thaws one by putting it back. */
INLINE bool endangers_stranger(u32 id, u64 cgroup, u32 role)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || role != LG_CGROUP_FILE_MEMBERS)
        return cgroup_holds_stranger(cgroup);

    u32 lasting = guard->ledger.supervised ? THREAT_KILL : THREAT_KILL | THREAT_FREEZE;

    return cgroup_threats(cgroup) & lasting && current_reaches_outside(guard, cgroup);
}

/* Returns whether this guard, or one before it, has refused the open. */
GLOBAL int cgroup_open_ask(u32 id, u64 dentry, const struct lg_task *job, u32 refused)
{
    if (!job || !guard_has_rule(id, LG_RULE_CGROUP_CONTROL))
        return (int)refused;

    struct act act = {.scope = job->scope, .kind = LG_KIND_CGROUP_FILE, .refused = refused};
    u32 role = cgroup_file_read(&act, dentry);

    if (role == LG_CGROUP_FILE_HARMLESS)
        return (int)refused;
    if (role == LG_CGROUP_FILE_STOPS)
        switch_note(act.limit, FOLLOW(dentry, dentry, d_inode, i_private));
    if (!cgroup_protected(act.limit, id) && may_open_unprotected(id, act.limit, role, job->annex)) {
        if (!endangers_stranger(id, act.limit, role))
            return (int)refused;
        act.detail = role == LG_CGROUP_FILE_MEMBERS ? LG_CGROUP_IS_TRAP : LG_CGROUP_HAS_STRANGER;
    }
    verdict(id, LG_RULE_CGROUP_CONTROL, &act, LG_KIND_CGROUP_FILE);
    return act.refused;
}

/* Judges opening the file for writing. */
INLINE int cgroup_open_judge(u64 dentry, const struct lg_task *job)
{
    u32 refused = false;

    for_each_guard(id, job)
        refused = cgroup_open_ask(id, dentry, job, refused);
    return refused ? -EPERM : 0;
}

struct pull {
    struct act act;
    u32 unit_of;
    u32 is_forbidden;
};

/* The move goes through in any case, so its event never says "denied". */
GLOBAL int cgroup_move_ask(u32 id, struct pull *pull)
{
    if (!pull || !guard_has_rule(id, LG_RULE_CGROUP_CONTROL) ||
        container_exempts(LG_RULE_CGROUP_CONTROL))
        return 0;

    u64 task = pull->act.task;

    if (cgroup_protected(task_cgroup(task), id) || stranger_protected(task, id))
        pull->unit_of = id;
    else if (task_in_guard(task, id) && !pid_protected(task, id))
        return 0;
    pull->act.scope = scope_in_force(pull->act.scope);

    bool waived = scope_waives(pull->act.scope, id, LG_RULE_CGROUP_CONTROL);

    /* First, since the event wakes whoever puts it back. */
    if (!waived && !guard_audits(id))
        stranger_pulled(task, pull->act.limit, pull->unit_of);
    pull->is_forbidden |= !waived && !guard_audits(id);
    event_emit(id, LG_RULE_CGROUP_CONTROL, waived ? LG_WAIVED : LG_AUDITED, &pull->act,
               LG_KIND_CGROUP_FILE);
    return 0;
}

/* Judges a move that is about to happen. Returns whether it makes the task a stranger. */
GLOBAL int cgroup_move_judge(const struct lg_task *job, u64 task, u64 cgroup, u32 whole_process)
{
    char procs[] = "cgroup.procs", threads[] = "cgroup.threads";
    struct pull pull = {.act = {.task = task, .limit = cgroup, .kind = LG_KIND_CGROUP_FILE}};

    if (!job)
        return false;
    pull.act.source = whole_process ? address_of(procs) : address_of(threads);
    pull.act.scope = job->scope;
    pull.act.detail =
        cgroup_threats(cgroup) & THREAT_KILL ? LG_CGROUP_PULLED_INTO_TRAP : LG_CGROUP_PULLED;
    for_each_guard(id, job)
        cgroup_move_ask(id, &pull);
    /* It opened cgroup.kill after cgroup.procs, and must not get to write to it. */
    if (pull.is_forbidden && pull.act.detail == LG_CGROUP_PULLED_INTO_TRAP)
        bpf_send_signal(SIGKILL);
    return (int)pull.is_forbidden;
}
