/* The write-outside rule: a job changes files only on its ground. */
#pragma once

#include "core/job.h"
#include "credentials.h"
#include "lib/pid.h"
#include "subjects/files/abi.h"
#include "subjects/files/file_change.h"
#include "subjects/files/staging.h"

/* Who mounted each file system that a job brought into being, by its superblock's address. */
#define MOUNTERS_MAX 1024
MAP(mounters, BPF_MAP_TYPE_LRU_HASH, u64, struct lg_task, MOUNTERS_MAX, 0);

/* What a look-up mounts on its way, as NFS does, is not the job's. */
INLINE void note_mounter(u64 superblock)
{
    struct lg_task job;

    if (job_of_current(&job) && !FOLLOW(task_struct, bpf_get_current_task(), nameidata))
        bpf_map_update_elem(&mounters, &superblock, &job, BPF_ANY);
    else
        bpf_map_delete_elem(&mounters, &superblock);
}

/*
 * In a user namespace, the kernel lets a user who is not root set only the sysctls of namespaces
 * that belong to it. Sandboxes do so.
 */
GLOBAL int is_own_sysctl(u64 inode)
{
    u64 rights = FOLLOW(task_struct, bpf_get_current_task(), cred);

    return FOLLOW(proc_inode, inode - OFFSET_OF(proc_inode, vfs_inode), sysctl) &&
           READ_AT(cred___rights, rights, user_ns, level) &&
           READ_AT(cred___rights, rights, euid.val);
}

/* Only the entries below /proc/PID have a process. One that has gone cannot be harmed. */
INLINE bool is_own_proc_entry(u32 id, u64 inode)
{
    struct lg_guard *guard = guard_get(id);
    u64 pid = FOLLOW(proc_inode, inode - OFFSET_OF(proc_inode, vfs_inode), pid);

    /* Nothing can be made here, but open() asks before it looks up /proc/self/fd/2. */
    if (!inode)
        return true;
    if (!guard || !pid)
        return false;

    u64 task = pid_task(pid);
    const struct lg_task *entry = task_entry(task);

    return entry ? job_has(entry, id) : !task || cgroup_within(task_cgroup(task), guard->cgroup);
}

GLOBAL int file_system_is_open(u32 guard, u64 dentry)
{
    u64 superblock = FOLLOW(dentry, dentry, d_sb);
    u32 magic = READ_AT(super_block, superblock, s_magic);

    if (magic == PROC_SUPER_MAGIC)
        return is_own_proc_entry(guard, FOLLOW(dentry, dentry, d_inode)) ||
               is_own_sysctl(FOLLOW(dentry, dentry, d_inode));
    /* Pipes and sockets have no path, queues need none, and cgroups have their own rule. */
    if (READ_AT(super_block, superblock, s_flags) & SB_NOUSER || magic == MQUEUE_MAGIC ||
        magic == CGROUP2_SUPER_MAGIC)
        return true;

    const struct lg_task *mounter = bpf_map_lookup_elem(&mounters, &superblock);

    /* A new sysfs shows the same old machine. */
    return mounter && magic != SYSFS_MAGIC && job_has(mounter, guard);
}

/* A memfd, an O_TMPFILE, or a file that was deleted while it was open. */
GLOBAL int is_nameless(u64 dentry)
{
    u64 inode = FOLLOW(dentry, dentry, d_inode);

    return inode && !READ_AT(inode, inode, i_nlink) && !FOLLOW(dentry, dentry, d_hash.pprev);
}

#define DESCRIPTORS_SEARCHED 256

struct descriptor_search {
    u64 table;
    u64 inode;
    u64 found;
};

static long descriptor_step(u32 index, struct descriptor_search *search)
{
    u64 file = kernel_word(search->table + index * sizeof(u64));

    search->found = file && FOLLOW(file, file, f_inode) == search->inode &&
                    READ_AT(file, file, f_mode) & FMODE_WRITE;
    return search->found != 0;
}

/* Such as /dev/stdout, where the caller has sent the output to a file. */
GLOBAL int is_open_for_writing(u64 dentry)
{
    u64 table = FOLLOW(task_struct, bpf_get_current_task(), files, fdt);
    u32 count = READ_AT(fdtable, table, max_fds);
    struct descriptor_search search = {FOLLOW(fdtable, table, fd), FOLLOW(dentry, dentry, d_inode),
                                       unknown_zero()};

    slow_loop(count < DESCRIPTORS_SEARCHED ? count : DESCRIPTORS_SEARCHED, descriptor_step,
              &search);
    return (int)search.found;
}

struct name_search {
    u64 dentry;
    u32 guard;
    u32 kind;
    u64 found;
};

static long name_search_step(u32 index __attribute__((unused)), struct name_search *search)
{
    u64 name = name_hash(dentry_name(search->dentry));

    search->found = mark_get(search->guard, search->kind, name);
    search->dentry = dentry_parent(search->dentry);
    return search->found || !search->dentry;
}

/* Whether it, or a directory above it, has a name with a mark of this kind. */
GLOBAL int is_within_name(u32 guard, u32 kind, u64 dentry)
{
    struct name_search search = {dentry, guard, kind, false};

    slow_loop(LOOP_MAX, name_search_step, &search);
    return search.found != 0;
}

INLINE bool changes_content_only(u32 op)
{
    return op == LG_OP_WRITE || op == LG_OP_TRUNCATE || op == LG_OP_TIMES;
}

INLINE bool anchors_admit(u32 op, const struct place *place)
{
    bool moves_name = op == LG_OP_MOVE_FROM || op == LG_OP_MOVE_TO;

    if (place->own_flags & LG_ANCHOR_ABOVE_HOME && moves_name)
        return false;
    if (place->flags & LG_ANCHOR_GROUND)
        return true;
    if (place->own_flags & LG_ANCHOR_DEVICE)
        return changes_content_only(op) || op == LG_OP_CREATE;
    if (place->own_flags & LG_ANCHOR_MISSING)
        return op == LG_OP_MKDIR || op == LG_OP_ATTRIBUTES || op == LG_OP_TIMES;
    return place->own_flags & LG_ANCHOR_ABOVE_GROUND && op == LG_OP_MKDIR;
}

/* The kernel asks us before it checks the owner. Fontconfig tries a chmod of root's cache. */
GLOBAL int is_futile_chmod(const struct file_change *change)
{
    u64 rights = FOLLOW(task_struct, bpf_get_current_task(), cred);

    return change && change->op == LG_OP_ATTRIBUTES &&
           !kernel_word(rights + OFFSET_OF(cred___rights, cap_permitted)) &&
           READ_AT(dentry, change->dentry, d_inode, i_uid.val) !=
               READ_AT(cred___rights, rights, fsuid.val);
}

INLINE bool write_outside_objects(u32 guard, const struct file_change *change,
                                  const struct place *place, u32 traits)
{
    if (anchors_admit(change->op, place) || is_kernels_own_doing())
        return false;
    /* Clones link to another repository's objects, and freshen those that they borrow. */
    if (change->by_git && (change->op == LG_OP_LINK_FROM || change->op == LG_OP_TIMES))
        return false;
    if (file_system_is_open(guard, change->dentry) || is_nameless(change->dentry) ||
        is_within_name(guard, LG_MARK_GROUND_NAME, change->dentry) ||
        is_known_companion(guard, change, place->hash) ||
        (traits & CAN_MAKE_FILE && makes_companion(guard, change, place->hash)) ||
        (traits & CAN_MAKE_LOCK && is_lock_companion(guard, change, place->hash)))
        return false;
    return !(traits & CAN_WRITE && changes_content_only(change->op) &&
             is_open_for_writing(change->dentry));
}
