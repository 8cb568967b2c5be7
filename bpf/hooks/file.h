/* Changes to files. Each hook names its change, and has each guard judge it. */
#pragma once

#include "hooks/file_judge.h"
#include "hooks/link_requests.h"
#include "subjects/cgroups/cgroups.h"

INLINE int judge_one_name(const struct lg_task *job, struct judge judge, struct file_change *change)
{
    if (job->flags & LG_TASK_PROOF)
        return -LG_PROOF_ERRNO;
    for_each_guard(id, job)
        judge.ask(id, change);
    return change->refused ? -EPERM : 0;
}

INLINE int on_change(struct judge judge, enum lg_file_op op, struct dentry *dentry)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;

    struct file_change change = change_by(&job);

    change_aim(&change, op, dentry, judge.traits);
    return judge_one_name(&job, judge, &change);
}

/* The LSM hook sees an exchange twice, once from each side. Either shows both names. */
INLINE bool is_mirror_image(struct dentry *from, struct dentry *to)
{
    struct lg_shared *state = shared_state();

    return address_of(from) > address_of(to) && state && state->uses_lsm;
}

/* `outcomes` carries each guard's result for the old name over to the new one. */
INLINE void judge_one_end(const struct lg_task *job, struct judge judge, struct file_change *change,
                          u8 *outcomes)
{
    for_each_guard(id, job) {
        change->source_origin = *outcomes;
        *outcomes++ = change->source_origin == DECIDED ? DECIDED : judge.ask(id, change);
    }
}

INLINE int on_two_names(struct judge judge, enum lg_file_op from, struct dentry *old_name,
                        enum lg_file_op to, struct dentry *new_name)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;

    struct file_change change = change_by(&job);
    u8 outcomes[LG_NESTING_MAX] = {0};

    change.exchanges = to == LG_OP_MOVE_TO && call_exchanges();
    if (change.exchanges && is_mirror_image(old_name, new_name))
        return 0;
    change.other = address_of(new_name);
    change_aim(&change, from, old_name, judge.traits);
    judge_one_end(&job, judge, &change, outcomes);
    change.other = change.dentry;
    change_aim(&change, to, new_name, judge.traits);
    judge_one_end(&job, judge, &change, outcomes);
    return change.refused ? -EPERM : 0;
}

HOOK(file_open, struct file *file)
{
    struct lg_task job;

    /* Overlayfs truncates as it opens, even to read. */
    bool writes = file->f_flags & (O_ACCMODE | O_TRUNC);

    file = UNTRUSTED(file, file);

    struct dentry *dentry = file->f_path.dentry;

    if (!writes && tentative_is_due())
        settle_for_reading(address_of(dentry));
    if ((!writes && !is_named_config(dentry)) || !job_of_current(&job))
        return 0;
    if (!writes)
        return irreversible_refuses(&job, address_of(dentry))
                   ? -EPERM
                   : push_judge(&job, address_of(dentry));
    /* Until Linux 6.6, overlayfs opens the real file under the name that has just been judged. */
    if (file->f_inode != dentry->d_inode)
        return 0;
    if (dentry->d_sb->s_magic == CGROUP2_SUPER_MAGIC)
        return hook_result(cgroup_open_judge(address_of(dentry), &job));

    struct file_change change = change_by(&job);

    change.is_created = (file->f_mode & FMODE_CREATED) != 0;
    change_aim(&change, LG_OP_WRITE, dentry, open_judge().traits);
    return judge_one_name(&job, open_judge(), &change);
}

HOOK(inode_create, struct dentry *dentry)
{
    struct lg_task job;

    if (!job_of_current(&job))
        return 0;
    if (UNTRUSTED(dentry, dentry)->d_sb->s_magic == NFS_SUPER_MAGIC &&
        must_look_before_creating(&job, address_of(dentry)))
        return -ESTALE;

    struct file_change change = change_by(&job);

    change_aim(&change, LG_OP_CREATE, dentry, create_judge().traits);
    return judge_one_name(&job, create_judge(), &change);
}

HOOK(inode_mknod, struct dentry *dentry)
{
    return on_change(node_judge(), LG_OP_CREATE, dentry);
}

HOOK(inode_mkdir, struct dentry *dentry)
{
    return on_change(name_judge(), LG_OP_MKDIR, dentry);
}

HOOK(inode_symlink, struct dentry *dentry, const char *target)
{
    if (!may_be_in_job(bpf_get_current_task()))
        return 0;

    int reply = link_control(address_of(target));

    return reply ? hook_result(reply) : on_change(name_judge(), LG_OP_SYMLINK, dentry);
}

HOOK(inode_unlink, struct dentry *dentry)
{
    return on_change(unlink_judge(), LG_OP_UNLINK, dentry);
}

HOOK(inode_rmdir, struct dentry *dentry)
{
    return on_change(name_judge(), LG_OP_RMDIR, dentry);
}

HOOK(inode_link, struct dentry *old_dentry, struct dentry *new_dentry)
{
    return on_two_names(link_judge(), LG_OP_LINK_FROM, old_dentry, LG_OP_LINK_TO, new_dentry);
}

HOOK(inode_rename, struct dentry *old_dentry, struct dentry *new_dentry)
{
    return on_two_names(rename_judge(), LG_OP_MOVE_FROM, old_dentry, LG_OP_MOVE_TO, new_dentry);
}

/* Every way to truncate comes through setattr too. */
INLINE enum lg_file_op op_of_setattr(const struct iattr *attributes)
{
    u32 changes = attributes->ia_valid;

    if (changes & ATTR_SIZE)
        return LG_OP_TRUNCATE;
    return changes & (ATTR_MODE | ATTR_UID | ATTR_GID) ? LG_OP_ATTRIBUTES : LG_OP_TIMES;
}

HOOK(inode_setattr, struct dentry *dentry, struct iattr *attributes)
{
    return on_change(setattr_judge(), op_of_setattr(attributes), dentry);
}

HOOK(inode_setxattr, struct dentry *dentry)
{
    return on_change(xattr_judge(), LG_OP_ATTRIBUTES, dentry);
}

HOOK(inode_removexattr, struct dentry *dentry)
{
    return on_change(xattr_judge(), LG_OP_ATTRIBUTES, dentry);
}

HOOK(inode_set_acl, struct dentry *dentry)
{
    return on_change(xattr_judge(), LG_OP_ATTRIBUTES, dentry);
}

HOOK(inode_remove_acl, struct dentry *dentry)
{
    return on_change(xattr_judge(), LG_OP_ATTRIBUTES, dentry);
}

HOOK(inode_file_setattr, struct dentry *dentry)
{
    return on_change(xattr_judge(), LG_OP_ATTRIBUTES, dentry);
}

HOOK(sb_alloc_security, struct super_block *file_system)
{
    note_mounter(address_of(file_system));
    return 0;
}
