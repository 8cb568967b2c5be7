/* Reads the strings of an exec, an aligned block at a time. No block reaches into another page. */
#pragma once

#include "subjects/commands/match/state.h"

/* The kernel's MAX_ARG_STRLEN is 32 pages, and a page of arm64 has up to 64 KiB. */
#define LG_STRING_MAX (32 * 64 * 1024)

/* In the command that a script's first line makes, these come before the script at index 0. */
#define LG_INDEX_INTERPRETER (-2)
#define LG_INDEX_INTERPRETER_ARGUMENT (-1)

/* The words of a script's first line end with a blank, which reads as 0. */
LG_INLINE void lg_end_header_word(struct lg_match *match, __u8 end)
{
    __u64 offset = lg_source_header(&match->source) + end - match->block_address;

    LG_HIDE(offset);
    if (end && offset < LG_BLOCK_BYTES)
        ((__u8 *)match->block)[offset] = 0;
}

/* What cannot be read is all zeros, so it ends every string. */
LG_FUNCTION int lg_load_block(struct lg_match *match, __u64 address)
{
    if (!match)
        return 0;
    match->block_address = address;
    if (!lg_source_read(&match->source, address, match->block)) {
        match->block_address = LG_NO_BLOCK;
        __builtin_memset(match->block, 0, sizeof(match->block));
        match->unreadable = true;
    }
    if (match->in_shebang) {
        lg_end_header_word(match, match->shebang.name_end);
        lg_end_header_word(match, match->shebang.argument_end);
    }
    return 0;
}

/* The 8 aligned bytes around the address. */
LG_INLINE __u64 lg_chunk(struct lg_match *match, __u64 address)
{
    if ((address & -LG_BLOCK_BYTES) != match->block_address)
        lg_load_block(match, address & -LG_BLOCK_BYTES);
    return match->block[address % LG_BLOCK_BYTES / sizeof(__u64)];
}

LG_INLINE __u8 lg_byte(struct lg_match *match, __u64 address)
{
    return lg_chunk(match, address) >> (address & 7) * 8;
}

LG_INLINE __u64 lg_argument_address(struct lg_match *match, __s32 index)
{
    if (index > 0 || !match->in_shebang)
        return lg_source_argument(&match->source, index);
    if (index == 0)
        return lg_source_filename(&match->source);
    return lg_source_header(&match->source) +
           (index == LG_INDEX_INTERPRETER ? match->shebang.name : match->shebang.argument);
}

#define LG_EACH_BYTE 0x0101010101010101ULL

/* The top bit of each byte that is 0. */
LG_INLINE __u64 lg_zero_bytes(__u64 chunk)
{
    const __u64 low = 0x7f7f7f7f7f7f7f7fULL;

    return ~(((chunk & low) + low) | chunk | low);
}

/* How many bytes there are up to the last that has its top bit set. */
LG_INLINE __u32 lg_bytes_through_last(__u64 tops)
{
    tops |= tops >> 8;
    tops |= tops >> 16;
    tops |= tops >> 32;
    return (tops >> 7) * LG_EACH_BYTE >> 56;
}

LG_INLINE bool lg_has_shebang(struct lg_match *match)
{
    __u64 header = lg_source_header(&match->source);

    return lg_byte(match, header) == '#' && lg_byte(match, header + 1) == '!';
}
