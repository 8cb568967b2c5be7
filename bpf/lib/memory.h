/* Reading names in the kernel, and bytes of the current process. */
#pragma once

#include "lib/base.h"

struct name_scan {
    u64 address;
    u64 hash;
};

static long name_scan_step(u32 index, struct name_scan *scan)
{
    u64 word = kernel_word(scan->address + index * sizeof(u64));
    /* The lowest set bit lies in the first zero byte. */
    u64 zeros = (word - 0x0101010101010101ULL) & ~word & 0x8080808080808080ULL;

    scan->hash = lg_name_step(scan->hash, word & ((zeros & -zeros) - 1));
    return zeros ? LOOP_STOP : LOOP_GO_ON;
}

/* Hashes a string of up to 255 bytes. */
GLOBAL u64 name_hash(u64 address)
{
    struct name_scan scan = {address, LG_TEXT_SEED};

    bpf_loop(256 / sizeof(u64), name_scan_step, &scan, 0);
    return scan.hash;
}

GLOBAL u64 dentry_name(u64 dentry)
{
    return FOLLOW(dentry, dentry, d_name.name);
}

/* 0 at the root of a file system. */
GLOBAL u64 dentry_parent(u64 dentry)
{
    u64 parent = FOLLOW(dentry, dentry, d_parent);

    return parent == dentry ? 0 : parent;
}

INLINE u64 program_name(u64 task)
{
    return dentry_name(FOLLOW(task_struct, task, mm, exe_file, f_path.dentry));
}

INLINE bool is_git(u64 name)
{
    return (u32)kernel_word(name) == WORD('g', 'i', 't', 0, 0, 0, 0, 0);
}

/* Reads aligned words, which never reach into a page that the string does not touch. */
struct user_reader {
    u64 address;
    u64 word_address;
    u64 word;
};

/* The next byte, or -EFAULT. */
INLINE int user_byte(struct user_reader *reader)
{
    u64 aligned = reader->address & ~7ULL;

    if (aligned != reader->word_address || !aligned) {
        if (bpf_probe_read_user(&reader->word, sizeof(u64), (void *)aligned))
            return -EFAULT;
        reader->word_address = aligned;
    }
    return (u8)(reader->word >> (reader->address++ & 7) * 8);
}

struct text_scan {
    struct user_reader reader;
    u64 hash;
};

static long text_scan_step(u32 index __attribute__((unused)), struct text_scan *scan)
{
    int byte = user_byte(&scan->reader);

    if (byte < 0)
        scan->hash = 0;
    if (byte <= 0)
        return LOOP_STOP;
    scan->hash = lg_text_step(scan->hash, byte);
    return LOOP_GO_ON;
}

/* Hashes a string of the current process; 0 if it cannot be read. */
GLOBAL u64 user_text_hash(u64 address)
{
    struct text_scan scan = {.reader.address = address, .hash = LG_TEXT_SEED};

    bpf_loop(LOOP_MAX, text_scan_step, &scan, 0);
    return scan.hash;
}

/* An item of an argv or envp array; 0 at its end, or if it cannot be read. */
GLOBAL u64 user_pointer(u64 array, u32 index, u32 compat)
{
    u64 pointer = 0;

    if (compat)
        bpf_probe_read_user(&pointer, sizeof(u32), (void *)(array + index * sizeof(u32)));
    else
        bpf_probe_read_user(&pointer, sizeof(u64), (void *)(array + index * sizeof(u64)));
    return pointer;
}
