/* Which ioctl() changes a file past the inode hooks, and which name it changes. */
#pragma once

#include "core/scratch.h"
#include "subjects/files/file_change.h"
#include "subjects/files/staging.h"

/* Without the size, which differs for 32-bit programs. */
#define IOCTL_MASK 0xc000ffff
#define IOW(type, number) (1U << 30 | (type) << 8 | (number))
#define IOR(type, number) (2U << 30 | (type) << 8 | (number))
#define IOWR(type, number) (3U << 30 | (type) << 8 | (number))
#define BTRFS 0x94

/* In struct btrfs_ioctl_vol_args and its second version. */
enum {
    NAME_AT = 8,
    V2_NAME_AT = 56,
    V2_FLAGS_AT = 16,
    V2_BY_ID = 1 << 4,
};

enum ioctl_effect {
    CHANGES_NOTHING, /* or needs a file that was opened for writing */
    CHANGES_FILE,
    CHANGES_FILE_SYSTEM,
    MAKES_SUBVOLUME,
    DELETES_SUBVOLUME,
    IN_VERSION_2 = 8,
};

INLINE u32 ioctl_effect(u32 command)
{
    switch (command & IOCTL_MASK) {
    case IOW(BTRFS, 1):  /* SNAP_CREATE */
    case IOW(BTRFS, 14): /* SUBVOL_CREATE */
        return MAKES_SUBVOLUME;
    case IOW(BTRFS, 23): /* SNAP_CREATE_V2 */
    case IOW(BTRFS, 24): /* SUBVOL_CREATE_V2 */
        return MAKES_SUBVOLUME | IN_VERSION_2;
    case IOW(BTRFS, 15): /* SNAP_DESTROY */
        return DELETES_SUBVOLUME;
    case IOW(BTRFS, 63): /* SNAP_DESTROY_V2 */
        return DELETES_SUBVOLUME | IN_VERSION_2;
    case IOW(BTRFS, 26):  /* SUBVOL_SETFLAGS */
    case IOWR(BTRFS, 37): /* SET_RECEIVED_SUBVOL */
    case IOR(BTRFS, 43):  /* QGROUP_LIMIT */
    case IOW('f', 2):     /* FS_IOC_SETFLAGS */
    case IOW('X', 32):    /* FS_IOC_FSSETXATTR */
    case IOW('v', 2):     /* FS_IOC_SETVERSION */
    case IOR('f', 19):    /* FS_IOC_SET_ENCRYPTION_POLICY */
    case IOW('f', 133):   /* FS_IOC_ENABLE_VERITY */
        return CHANGES_FILE;
    case IOW(BTRFS, 3):   /* RESIZE */
    case IOW(BTRFS, 10):  /* ADD_DEV */
    case IOW(BTRFS, 11):  /* RM_DEV */
    case IOW(BTRFS, 58):  /* RM_DEV_V2 */
    case IOW(BTRFS, 19):  /* DEFAULT_SUBVOL */
    case IOWR(BTRFS, 32): /* BALANCE_V2 */
    case IOWR(BTRFS, 40): /* QUOTA_CTL */
    case IOW(BTRFS, 57):  /* SET_FEATURES */
    case IOW(BTRFS, 50):  /* FS_IOC_SETFSLABEL */
    case IOWR('X', 119):  /* FIFREEZE */
    case IOR('X', 125):   /* FS_IOC_SHUTDOWN */
        return CHANGES_FILE_SYSTEM;
    default:
        return CHANGES_NOTHING;
    }
}

/* The rules read a dentry through probes, so this serves for a name that is yet to be looked up. */
struct stand_in {
    u64 dentry[64];
    char name[NAME_BYTES + sizeof(u64)];
};

INLINE bool stand_in_fill(struct stand_in *stand_in, u64 directory, u64 user_name)
{
    struct dentry *dentry = (void *)stand_in;

    __builtin_memset(stand_in->dentry, 0, sizeof(stand_in->dentry));
    dentry->d_parent = (void *)directory;
    dentry->d_sb = READ_AT(dentry, directory, d_sb);
    dentry->d_name.name = (void *)address_of(stand_in->name);
    return bpf_probe_read_user_str(stand_in->name, NAME_BYTES, (void *)user_name) > 0;
}

/* The name may exist even where it is to be made, so none becomes the job's own through this. */
GLOBAL int change_aim_at(struct file_change *change, u32 op, u64 dentry)
{
    u64 directory = dentry_parent(dentry);

    if (!change)
        return 0;
    change->op = op;
    change->dentry = dentry;
    change->name = dentry_name_hash(dentry, directory);
    change->lineage = directory ? lineage_at(directory) : 0;
    change->exists = change->may_be_anchor = true;
    return 0;
}

INLINE bool names_by_id(u64 arguments)
{
    u64 flags;

    bpf_probe_read_user(&flags, sizeof(flags), (void *)(arguments + V2_FLAGS_AT));
    return flags & V2_BY_ID;
}
