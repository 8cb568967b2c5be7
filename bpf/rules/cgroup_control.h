/* The cgroup-control rule: a job manages the cgroups below its own, and no others. */
#pragma once

#include "lib/pid.h"
#include "state/verdict.h"

/* Stands for a task whose number does not pass through the writer's memory. */
#define TASK_UNSEEN 1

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
    if (act->task == TASK_UNSEEN) {
        act->refused |= !(guard->flags & LG_GUARD_AUDIT);
        return 0;
    }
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
    if (!act.refused)
        return 0;
    /* "This file cannot be spliced": callers then fall back to write(), which can be judged. */
    return moved == TASK_UNSEEN ? -EINVAL : -EPERM;
}

#define NUMBER_STEPS_MAX 4096

struct number_scan {
    struct user_reader reader;
    u64 left;     /* in this segment */
    u64 segments; /* the caller's iovec array */
    u64 segments_left;
    u64 base; /* 0 until the first digit */
    u64 number;
};

/* The kernel takes blanks and a sign, and then a number as C spells it: 26, 032 or 0x1a. */
INLINE bool number_takes(struct number_scan *scan, int byte)
{
    int letter = byte | ('a' - 'A');
    u32 digit = byte > '9' ? letter - 'a' + 10 : byte - '0';

    if (!scan->base && (byte == '+' || (byte > 0 && byte <= ' ')))
        return true;
    if (!scan->base)
        scan->base = byte == '0' ? 8 : 10;
    if (letter == 'x' && !scan->number)
        scan->base = 16;
    else if (digit < scan->base)
        scan->number = scan->number * scan->base + digit;
    else
        return false;
    return true;
}

GLOBAL int number_advance(struct number_scan *scan)
{
    struct iovec segment = {0};

    if (!scan)
        return LOOP_STOP;
    if (scan->left) {
        scan->left--;
        return !number_takes(scan, user_byte(&scan->reader));
    }
    if (!scan->segments_left)
        return LOOP_STOP;
    bpf_probe_read_user(&segment, sizeof(segment), (void *)scan->segments);
    scan->reader.address = segment.base;
    scan->left = segment.length;
    scan->segments += sizeof(segment);
    scan->segments_left--;
    return LOOP_GO_ON;
}

static long number_step(u32 index __attribute__((unused)), struct number_scan *scan)
{
    return number_advance(scan) != 0;
}

/* The task whose number the current system call writes, TASK_UNSEEN, or 0. */
GLOBAL u64 task_being_written(void)
{
    struct syscall call = syscall_current();
    struct number_scan scan = {0};

    if (SYSCALL_IS(call, WRITE) || SYSCALL_IS(call, PWRITE)) {
        scan.reader.address = syscall_argument(call, 1);
        scan.left = syscall_argument(call, 2);
    } else if (SYSCALL_IS(call, WRITEV) || SYSCALL_IS(call, PWRITEV) ||
               SYSCALL_IS(call, PWRITEV2)) {
        if (syscall_is_compat(call))
            return 0;
        scan.segments = syscall_argument(call, 1);
        scan.segments_left = syscall_argument(call, 2);
    } else {
        return SYSCALL_IS(call, SENDFILE) || SYSCALL_IS(call, SPLICE) ? TASK_UNSEEN : 0;
    }
    bpf_loop(NUMBER_STEPS_MAX, number_step, &scan, 0);
    return scan.number ? task_by_number(scan.number) : 0;
}
