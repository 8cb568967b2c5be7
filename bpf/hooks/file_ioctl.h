/* Changes that a file system makes on an ioctl(), past the inode hooks. */
#pragma once

#include "hooks/file.h"

INLINE int on_ioctl(struct file *file, u32 command, u64 arguments)
{
    struct lg_task job;

    if (!may_be_in_job(bpf_get_current_task()))
        return 0;

    u32 effect = ioctl_effect(command), kind = effect & ~IN_VERSION_2;

    if (!effect || !job_of_current(&job))
        return 0;

    u64 dentry = FOLLOW(file, address_of(file), f_path.dentry);
    u32 type = READ_AT(dentry, dentry, d_inode, i_mode) & S_IFMT;
    /* A subvolume goes with all that it holds, as a directory does that is moved away. */
    u32 op = kind == DELETES_SUBVOLUME ? LG_OP_MOVE_FROM
             : kind == MAKES_SUBVOLUME ? LG_OP_MKDIR
                                       : LG_OP_ATTRIBUTES;
    struct stand_in *stand_in = NULL;
    int result = -EFAULT;

    /* A device has its own uses for these numbers. */
    if (type != S_IFDIR && type != S_IFREG)
        return 0;
    /* An id does not tell where a subvolume lies, so it counts as the whole file system. */
    if (kind == CHANGES_FILE_SYSTEM ||
        (effect == (DELETES_SUBVOLUME | IN_VERSION_2) && names_by_id(arguments))) {
        dentry = FOLLOW(dentry, dentry, d_sb, s_root);
    } else if (kind != CHANGES_FILE) {
        if (!(stand_in = SCRATCH_CLAIM(struct stand_in)))
            return -ENOBUFS;
        arguments += effect & IN_VERSION_2 ? V2_NAME_AT : NAME_AT;
        dentry = stand_in_fill(stand_in, dentry, arguments) ? address_of(stand_in) : 0;
    }
    if (dentry) {
        struct file_change change = change_by(&job);

        change_aim_at(&change, op, dentry);
        result = judge_one_name(&job, unlink_judge(), &change);
    }
    if (stand_in)
        SCRATCH_RELEASE(stand_in);
    return hook_result(result);
}

HOOK(file_ioctl, struct file *file, u32 cmd, u64 arg)
{
    return on_ioctl(file, cmd, arg);
}

HOOK(file_ioctl_compat, struct file *file, u32 cmd, u64 arg)
{
    return on_ioctl(file, cmd, arg);
}
