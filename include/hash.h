/* The hashes by which the loader and the kernel agree on a name. */
#pragma once

#include "integers.h"

/* Text from a process, a byte at a time: 64-bit FNV-1a, as in liveguard.h. */
#define LG_TEXT_SEED 0xcbf29ce484222325ULL

static inline __u64 lg_text_step(__u64 hash, __u8 byte)
{
    return (hash ^ byte) * 0x100000001b3ULL;
}

/* A name in kernel memory, eight bytes at a time. The last word holds the NUL, then zeros. */
static inline __u64 lg_name_step(__u64 hash, __u64 word)
{
    hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
    hash = (hash ^ hash >> 32) * 0xd6e8feb86659fd93ULL;
    return hash ^ hash >> 32;
}

/*
 * A place is a file system and a path from its root. Its hash is a polynomial in the names, so
 * the kernel, which can only walk upwards, gets each parent's hash by undoing one step.
 */
#define LG_PLACE_FACTOR 0x9e3779b97f4a7c15ULL
#define LG_PLACE_INVERSE 0xf1de83e19937733dULL

static inline __u64 lg_place_root(__u32 device)
{
    return lg_name_step(LG_TEXT_SEED, device);
}

static inline __u64 lg_place_child(__u64 parent, __u64 name)
{
    return parent * LG_PLACE_FACTOR + name;
}

static inline __u64 lg_place_parent(__u64 child, __u64 name)
{
    return (child - name) * LG_PLACE_INVERSE;
}

/* The name filter sees what a dentry shows without a helper call: a length and eight bytes. */
#define LG_FILTER_BITS 14
#define LG_FILTER_SLOTS (1 << LG_FILTER_BITS)
#define LG_INLINE_NAME 32

static inline __u32 lg_filter_slot(__u64 first_word, __u32 length)
{
    /* The shift drops what lies past the end of a short name. */
    if (length < 8)
        first_word <<= (8 - length) * 8 % 64;
    else if (length >= LG_INLINE_NAME)
        first_word = 0;
    return (first_word + length) * 0x1e3779b97f4a7c15ULL >> (64 - LG_FILTER_BITS);
}

/* The root of a file system has no name, so its device stands in. */
static inline __u32 lg_filter_root_slot(__u32 device)
{
    return lg_filter_slot(device, 8);
}

/* A container, from the first 16 digits of its id. */
static inline __u64 lg_container_key(__u64 first, __u64 second)
{
    return lg_name_step(lg_name_step(LG_TEXT_SEED, first), second);
}
