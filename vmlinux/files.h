/* The kernel's files. It is part of kernel_types.h, whose attribute covers these types. */
#pragma once

enum {
    O_ACCMODE = 0x3,
    O_WRONLY = 0x1,
    O_RDWR = 0x2,
    O_CREAT = 0x40,
    O_EXCL = 0x80,
    O_TRUNC = 0x200,
    O_APPEND = 0x400,
    FMODE_WRITE = 0x2,
    FMODE_CREATED = 0x100000,
    MAY_WRITE = 0x2,
    ATTR_MODE = 0x1,
    ATTR_UID = 0x2,
    ATTR_GID = 0x4,
    ATTR_SIZE = 0x8,
    RENAME_EXCHANGE = 0x2,
    S_IFMT = 0170000,
    S_IFREG = 0100000,
    S_IFDIR = 0040000,
    S_IFSOCK = 0140000,
    PF_IO_WORKER = 0x10,
    NFS_SUPER_MAGIC = 0x6969,
    PROC_SUPER_MAGIC = 0x9fa0,
    SYSFS_MAGIC = 0x62656572,
    MQUEUE_MAGIC = 0x19800202,
    CGROUP2_SUPER_MAGIC = 0x63677270,
};

#define SB_NOUSER (1UL << 31)

struct qstr {
    __u32 len;
    __u32 hash; /* salted with the address of the parent */
    const unsigned char *name;
};

struct seqcount {
    unsigned int sequence;
};

struct dentry {
    struct seqcount_spinlock {
        struct seqcount seqcount;
    } d_seq;
    struct hlist_bl_node {
        struct hlist_bl_node **pprev;
    } d_hash;
    struct dentry *d_parent;
    struct qstr d_name;
    struct inode *d_inode;
    struct super_block *d_sb;
    void *d_fsdata;
    unsigned char d_iname[32]; /* until 6.13 */
    union shortname_store {
        unsigned long words[4];
    } d_shortname;            /* from 6.14 */
    struct list_head d_child; /* until 6.7 */
    struct list_head d_subdirs;
    struct hlist_node d_sib; /* from 6.8 */
    struct hlist_head d_children;
};

struct vfsmount {
    struct dentry *mnt_root;
};

struct mount {
    struct mount *mnt_parent;
    struct dentry *mnt_mountpoint;
    struct vfsmount mnt;
    int mnt_id;
};

struct path {
    struct vfsmount *mnt;
    struct dentry *dentry;
};

struct file {
    struct path f_path;
    struct inode *f_inode;
    unsigned int f_mode;
    unsigned int f_flags;
    void *private_data;
};

struct timespec64 {
    long tv_nsec;
};

struct inode {
    struct {
        __u32 val;
    } i_uid;
    unsigned long i_ino;
    __u32 i_generation;
    unsigned int i_nlink;
    struct {
        int counter;
    } i_writecount;
    long long i_size;
    struct timespec64 i_ctime;   /* until 6.5 */
    struct timespec64 __i_ctime; /* from 6.6 to 6.10 */
    __u32 i_ctime_nsec;          /* from 6.11 */
    unsigned short i_mode;
    void *i_private;
};

struct super_block {
    __u32 s_dev;
    unsigned long s_flags;
    unsigned long s_magic;
    struct dentry *s_root;
};

struct iattr {
    unsigned int ia_valid;
};

struct fs_struct {
    struct path root;
    struct path pwd;
};

struct fdtable {
    unsigned int max_fds;
    struct file **fd;
};

struct files_struct {
    struct fdtable *fdt;
};

struct proc_inode {
    struct ctl_table_header *sysctl;
    struct pid *pid;
    struct inode vfs_inode;
};
