/*
 * On NFS, open() with O_CREAT of a name that is not cached is one request, which creates the file
 * or truncates it. We would judge a creation, and learn too late that it was someone's file.
 *
 * If inode_create fails, the kernel opens without O_CREAT, which changes nothing before file_open.
 * Only if there is no such file does it return that error, and after ESTALE it tries once more.
 */
#pragma once

#include "core/job.h"
#include "subjects/files/place.h"

/* The calls that have had their ESTALE. */
static u64 retried_opens[4096];

/* The second try looks up the whole path again, so most places go without. */
GLOBAL int existence_matters(u32 id, u64 dentry)
{
    const struct lg_guard *guard = guard_get(id);
    struct heritage place = heritage_of(id, dentry);

    if (place.flags & (LG_ANCHOR_WORK_TREE | LG_ANCHOR_GIT_DATA | LG_ANCHOR_KEPT))
        return place.origin != ORIGIN_JOB;
    return guard && guard->rules_on & 1U << LG_RULE_WRITE_OUTSIDE &&
           !(place.flags & LG_ANCHOR_GROUND);
}

/* The same on both tries. 0 for a call that can only create. */
GLOBAL u64 open_call_key(u64 dentry)
{
    /* mknod() has finished its look-up by now. */
    if (!FOLLOW(task_struct, bpf_get_current_task(), nameidata) || call_open_flags() & O_EXCL)
        return 0;
    return lineage_step(name_hash(dentry_name(dentry)), bpf_get_current_pid_tgid(),
                        READ_AT(dentry, dentry, d_parent, d_inode, i_ino));
}

INLINE bool must_look_before_creating(const struct lg_task *job, u64 dentry)
{
    u64 call = open_call_key(dentry);
    u64 *retried = HASHED_SLOT(retried_opens, call);

    if (!call || *retried == call)
        return false;
    for_each_guard(id, job)
        if (existence_matters(id, dentry)) {
            *retried = call;
            return true;
        }
    return false;
}
