/*
 * A lineage is a fingerprint of a dentry and those above it, which is cheap because it reads no
 * name. The kernel keeps a hash of each name, and a count that every move of the dentry raises. So
 * whoever renames a directory, and whatever reuses its address, the lineages below it change.
 */
#pragma once

#include "core/maps.h"
#include "lib/memory.h"

/* Above so many levels, the kernel's count of all renames vouches for the rest. */
#define LINEAGE_LEVELS 16

/* The seqlock, which starts with that count. If the kernel hides it, a lineage reaches the root. */
static u64 rename_lock;

/* Run once by the loader. An extern __ksym would have libbpf parse all of /proc/kallsyms. */
SEC("syscall")
int lg_find_rename_lock(void *context __attribute__((unused)))
{
    char name[] = "rename_lock";
    u64 address = 0;

    bpf_kallsyms_lookup_name(name, sizeof(name), 0, &address);
    rename_lock = address;
    return 0;
}

INLINE u64 lineage_step(u64 lineage, u64 one, u64 other)
{
    return ((lineage + one) * LG_PLACE_FACTOR + other) * LG_PLACE_FACTOR;
}

/* Tells a directory from an earlier one at its address. */
GLOBAL u64 inode_stamp(u64 inode)
{
    u64 number = READ_AT(inode, inode, i_ino) << 32;

    if (bpf_core_field_exists(((struct inode *)0)->i_ctime_nsec))
        return number | READ_AT(inode, inode, i_ctime_nsec);
    if (bpf_core_field_exists(((struct inode *)0)->__i_ctime))
        return number | READ_AT(inode, inode, __i_ctime.tv_nsec);
    return number | READ_AT(inode, inode, i_ctime.tv_nsec);
}

struct lineage_probe {
    u64 dentry;
    u64 lineage;
};

/* From Linux 6.2 a cast makes an address loadable, at a tenth of the cost of a probe. */
#define PEEK(address, field)                                                                       \
    (has_rdonly_cast ? (u64)UNTRUSTED(dentry, address)->field : FOLLOW(dentry, address, field))

static long lineage_probe_step(u32 index __attribute__((unused)), struct lineage_probe *walk)
{
    u64 dentry = walk->dentry;

    walk->dentry = address_of((void *)PEEK(dentry, d_parent));
    if (walk->dentry == dentry)
        return LOOP_STOP;
    walk->lineage = lineage_step(walk->lineage, PEEK(dentry, d_name.hash),
                                 dentry ^ PEEK(dentry, d_seq.seqcount.sequence));
    return LOOP_GO_ON;
}

GLOBAL u64 lineage_at(u64 dentry)
{
    struct lineage_probe walk = {dentry, 0};

    bpf_loop(rename_lock ? LINEAGE_LEVELS : LOOP_MAX, lineage_probe_step, &walk, 0);
    /* NFS has several roots on one device. */
    if (FOLLOW(dentry, walk.dentry, d_parent) == walk.dentry)
        return lineage_step(walk.lineage, READ_AT(dentry, walk.dentry, d_sb, s_dev),
                            READ_AT(dentry, walk.dentry, d_inode, i_ino) * 2 + 1);

    u64 lineage = lineage_step(walk.lineage, (u32)kernel_word(rename_lock), walk.dentry);

    return lineage_step(lineage, inode_stamp(FOLLOW(dentry, walk.dentry, d_inode)), 1);
}

/* Written without a lock. The seal covers the lineage, so a torn entry is not found. */
static struct known_lineage {
    u64 seal;
    u64 lineage;
} known_lineages[1024];

/* Deep down, a lineage also changes when the directory at its top does. */
INLINE void lineage_forget(u64 directory)
{
    HASHED_SLOT(known_lineages, directory)->seal = 0;
}

/* While nothing on the machine is renamed, a directory keeps its lineage, and needs no walk. */
INLINE u64 lineage_of(struct dentry *directory)
{
    struct inode *inode = directory->d_inode;
    u64 renames = (u32)load_word(rename_lock);
    u64 stamp = lineage_step(address_of(directory), renames << 32 | directory->d_name.hash,
                             inode->i_ino ^ (u64)inode->i_generation << 32);
    struct known_lineage *known = HASHED_SLOT(known_lineages, address_of(directory));
    u64 lineage = *(volatile u64 *)&known->lineage;

    stamp = lineage_step(stamp, address_of(inode), directory->d_parent->d_name.hash);
    if (known->seal == (stamp ^ lineage) && rename_lock)
        return lineage;
    /* A barrier, too: the walk must not see names that are older than the count. */
    __sync_lock_test_and_set(&known->seal, 0);
    lineage = lineage_at(address_of(directory));
    *known = (struct known_lineage){stamp ^ lineage, lineage};
    return lineage;
}
