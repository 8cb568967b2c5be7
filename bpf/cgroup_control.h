/* The cgroup-control rule: a job manages the cgroups below its own, and no others. */
#pragma once

#include "pid.h"
#include "verdict.h"

struct cgroup_file {
    u64 cgroup;
    u64 name;
    u64 role; /* enum lg_cgroup_file */
};

INLINE void cgroup_file_read(struct cgroup_file *file, u64 dentry)
{
    u64 directory = FOLLOW(dentry, dentry, d_parent, d_inode, i_private);

    file->cgroup = FOLLOW(kernfs_node, directory, priv);
    file->name = dentry_name(dentry);
    file->role = mark_get(0, LG_MARK_CGROUP_FILE, name_hash(file->name));
}

INLINE bool may_open(u32 id, const struct lg_guard *guard, const struct cgroup_file *file,
                     u64 annex)
{
    if (file->role == LG_CGROUP_FILE_HARMLESS)
        return true;
    if (guard->flags & LG_GUARD_UNITS && cgroup_protected(file->cgroup, id))
        return false;
    if (file->role == LG_CGROUP_FILE_STOPS && guard->flags & LG_GUARD_SHELTERS &&
        cgroup_id(file->cgroup) == guard->cgroup)
        return false;
    /* The other files of its own cgroup hold its limits. */
    if (cgroup_id(file->cgroup) == guard->cgroup)
        return file->role != LG_CGROUP_FILE_OTHER;
    if (cgroup_within(file->cgroup, guard->cgroup))
        return true;
    return cgroup_within(file->cgroup, annex) &&
           !cgroup_within(task_cgroup(bpf_get_current_task()), guard->cgroup);
}

/* Judges opening the file for writing, or, with `act->task`, moving that task through it. */
GLOBAL int cgroup_judge(u32 id, const struct cgroup_file *file, u64 annex, struct act *act)
{
    struct lg_guard *guard = guard_get(id);

    if (!guard || !file || !act || !rule_on(guard, LG_RULE_CGROUP_CONTROL))
        return 0;
    if (!act->task && may_open(id, guard, file, annex))
        return 0;
    if (act->task && task_in_guard(act->task, id) && !task_protected(act->task, id))
        return 0;
    act->part = 0;
    act->source = file->name;
    act->limit = file->cgroup;
    return verdict(id, LG_RULE_CGROUP_CONTROL, act, LG_KIND_CGROUP_FILE);
}

GLOBAL int cgroup_file_judge(u64 dentry, u64 moved, const struct lg_task *job)
{
    struct cgroup_file file;

    if (!job)
        return 0;

    struct act act = {.task = moved, .scope = job->scope, .kind = LG_KIND_CGROUP_FILE};

    cgroup_file_read(&file, dentry);
    if (moved && file.role != LG_CGROUP_FILE_MEMBERS)
        return 0;
    for_each_guard(id, job)
        cgroup_judge(id, &file, job->annex, &act);
    return act.refused ? -EPERM : 0;
}

struct number_scan {
    struct user_reader reader;
    u64 number;
};

static long number_step(u32 index __attribute__((unused)), struct number_scan *scan)
{
    int byte = user_byte(&scan->reader);

    if (byte < '0' || byte > '9')
        return scan->number || (byte != ' ' && byte != '\t' && byte != '\n' && byte != '+');
    scan->number = scan->number * 10 + byte - '0';
    return LOOP_GO_ON;
}

/* The task whose number the current system call writes, or 0. */
GLOBAL u64 task_being_written(void)
{
    struct syscall call;
    struct number_scan scan = {0};

    syscall_read(&call);

    struct iovec data = {call.arguments[1], call.arguments[2]};
    u32 number = call.compat ? (call.number == NR_WRITE_32 ? NR_WRITE : 0) : call.number;

    if (number == NR_WRITEV || number == NR_PWRITEV || number == NR_PWRITEV2)
        bpf_probe_read_user(&data, sizeof(data), (void *)data.base);
    else if (number != NR_WRITE && number != NR_PWRITE)
        return 0;
    scan.reader.address = data.base;
    bpf_loop(data.length < 64 ? data.length : 64, number_step, &scan, 0);
    return scan.number ? task_by_number(scan.number) : 0;
}
