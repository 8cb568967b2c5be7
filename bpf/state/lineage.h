/*
 * A lineage is a fingerprint of a dentry and those above it, which is cheap because it reads no
 * name. The kernel keeps a hash of each name, and a count that every move of the dentry raises. So
 * whoever renames a directory, and whatever reuses its address, the lineages below it change.
 */
#pragma once

#include "lib/memory.h"
#include "state/maps.h"

/* Above so many levels, the kernel's count of all renames vouches for the rest. */
#define LINEAGE_LEVELS 16

/* 0 if the kernel hides it. Then a lineage reaches all the way up. */
MAP(rename_lock_at, BPF_MAP_TYPE_ARRAY, u32, u64, 1, 0);

/* Run once by the loader. An extern __ksym would have libbpf parse all of /proc/kallsyms. */
SEC("syscall")
int lg_find_rename_lock(void *context __attribute__((unused)))
{
    char name[] = "rename_lock";
    u64 address = 0;

    bpf_kallsyms_lookup_name(name, sizeof(name), 0, &address);
    return (int)bpf_map_update_elem(&rename_lock_at, &(u32){0}, &address, BPF_ANY);
}

GLOBAL u64 rename_lock_address(void)
{
    const u64 *address = bpf_map_lookup_elem(&rename_lock_at, &(u32){0});

    return address ? *address : 0;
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

/* Continues a lineage from a dentry's address, with so many levels left. */
GLOBAL u64 lineage_continue(u64 lineage, u64 dentry, u32 levels)
{
    u64 rename_lock = rename_lock_address();
    struct lineage_probe walk = {dentry, lineage};

    bpf_loop(rename_lock ? levels : LOOP_MAX, lineage_probe_step, &walk, 0);
    if (FOLLOW(dentry, walk.dentry, d_parent) == walk.dentry)
        return lineage_step(walk.lineage, READ_AT(dentry, walk.dentry, d_sb, s_dev), 1);
    /* A seqlock starts with its count. */
    lineage = lineage_step(walk.lineage, (u32)kernel_word(rename_lock), walk.dentry);
    return lineage_step(lineage, inode_stamp(FOLLOW(dentry, walk.dentry, d_inode)), 1);
}

INLINE u64 lineage_at(u64 dentry)
{
    return lineage_continue(0, dentry, LINEAGE_LEVELS);
}

/* The same as lineage_at(), by plain loads, which only a hook's own pointers allow on Linux 6.1. */
static __noinline u64 lineage_of(struct dentry *dentry)
{
    u64 lineage = 0;

#pragma unroll
    for (int level = 0; level < LINEAGE_LEVELS; level++) {
        struct dentry *parent = dentry->d_parent;

        if (parent == dentry)
            return lineage_step(lineage, dentry->d_sb->s_dev, 1);
        lineage = lineage_step(lineage, dentry->d_name.hash,
                               address_of(dentry) ^ dentry->d_seq.seqcount.sequence);
        dentry = parent;
    }
    return lineage_continue(lineage, address_of(dentry), 0);
}
