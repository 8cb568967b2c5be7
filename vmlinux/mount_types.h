/* The kernel's mounts, for following a file's path across them. */
#pragma once

#pragma clang attribute push(__attribute__((preserve_access_index)), apply_to = record)

struct vfsmount___walk {
    struct dentry *mnt_root;
};

struct mount___walk {
    struct mount___walk *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount___walk mnt;
};

struct path___walk {
    struct vfsmount___walk *mnt;
};

#pragma clang attribute pop
