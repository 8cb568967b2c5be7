/* Where the paths of a file system begin. src/sys/mounts.c must agree. */
#pragma once

#include "lib/base.h"

#define PATH_BYTES 4096
#define EACH_BYTE 0x0101010101010101ULL

/* The file hooks have no stack for a fifth word. */
struct export_scan {
    u64 address;
    u64 place;
    u64 hash;    /* of the current name so far */
    u64 in_path; /* past the server's name */
};

/* The lowest set bit is the top bit of the first zero byte. */
INLINE u64 zero_bytes(u64 word)
{
    return (word - EACH_BYTE) & ~word & EACH_BYTE << 7;
}

static long export_scan_step(u32 index __attribute__((unused)), struct export_scan *scan)
{
    u64 word = kernel_word(scan->address);
    u64 ends = zero_bytes(word) | zero_bytes(word ^ '/' * EACH_BYTE);
    u64 end = (ends & -ends) >> 7, name = word & (end - 1);
    u64 is_named = name | (scan->hash ^ LG_TEXT_SEED);

    scan->hash = lg_name_step(scan->hash, name);
    /* The product adds up the bytes before the end. */
    scan->address += ((end - 1) & EACH_BYTE) * EACH_BYTE >> 56;
    if (!end)
        return LOOP_GO_ON;
    if (scan->in_path && is_named)
        scan->place = lg_place_child(scan->place, scan->hash);
    scan->address++;
    scan->hash = LG_TEXT_SEED;
    scan->in_path = true;
    return word & end * 0xff ? LOOP_GO_ON : LOOP_STOP;
}

/* 0 on any other file system. */
GLOBAL u64 nfs_source(u64 root)
{
    bool is_nfs = READ_AT(dentry, root, d_sb, s_magic) == NFS_SUPER_MAGIC;

    return is_nfs ? FOLLOW(dentry, root, d_fsdata) : 0;
}

GLOBAL u64 device_place(u64 root)
{
    return lg_place_root(READ_AT(dentry, root, d_sb, s_dev));
}

/*
 * The place of a dentry that has no parent. It has no name either, so the device stands in.
 *
 * NFS has many such dentries on one device, one for each directory that was mounted, and gives one
 * a parent when it finds the way there. But each holds its SERVER:/PATH, so paths start at the
 * server's root.
 */
GLOBAL u64 root_place(u64 dentry)
{
    struct export_scan scan = {nfs_source(dentry), device_place(dentry), LG_TEXT_SEED,
                               unknown_zero()};

    if (scan.address)
        slow_loop(PATH_BYTES, export_scan_step, &scan);
    return scan.place;
}
