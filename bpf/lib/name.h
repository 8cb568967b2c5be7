/* Tells a few known names apart by their first eight bytes. */
#pragma once

#include "lib/memory.h"

INLINE u64 name_start(u64 dentry)
{
    return kernel_word(dentry_name(dentry));
}

/* The compiler reduces this to one comparison. */
INLINE bool starts_as(u64 start, const char *literal, u32 length)
{
    u64 word = 0, mask = 0;

#pragma unroll
    for (u32 i = 0; i < length && i < sizeof(word); i++) {
        word |= (u64)literal[i] << i * 8;
        mask |= 0xffULL << i * 8;
    }
    return (start & mask) == word;
}

#define NAME_IS(start, literal) starts_as((start), (literal), sizeof(literal))
#define NAME_STARTS(start, literal) starts_as((start), (literal), sizeof(literal) - 1)

INLINE bool is_lock(u64 dentry)
{
    u32 length = READ_AT(dentry, dentry, d_name.len), ending = sizeof(".lock") - 1;

    return length > ending && NAME_IS(kernel_word(dentry_name(dentry) + length - ending), ".lock");
}

/* 0 if there is no such file. */
GLOBAL u64 size_plus_one(u64 dentry)
{
    u64 inode = FOLLOW(dentry, dentry, d_inode);

    return inode ? READ_AT(inode, inode, i_size) + 1 : 0;
}
