/* Reads the strings of an exec, 8 aligned bytes at a time. */
#pragma once

#include "match/state.h"

/* The kernel's MAX_ARG_STRLEN. */
#define LG_STRING_MAX (128 * 1024)

/* In the command that a script's first line makes, these come before the script at index 0. */
#define LG_INDEX_INTERPRETER (-2)
#define LG_INDEX_INTERPRETER_ARGUMENT (-1)

/* The words of a script's first line end with a blank, which reads as 0. */
LG_INLINE void lg_end_header_word(struct lg_match *match, __u8 end)
{
    __u64 offset = lg_source_header(&match->source) + end - match->chunk_address;

    if (end && offset < 8)
        match->chunk &= ~(0xffULL << offset * 8);
}

/* What cannot be read is all zeros, so it ends every string. */
LG_FUNCTION int lg_load_chunk(struct lg_match *match, __u64 address)
{
    if (!match)
        return 0;
    match->chunk_address = address;
    if (!lg_source_read(&match->source, address, &match->chunk)) {
        match->chunk_address = LG_NO_CHUNK;
        match->chunk = 0;
        match->unreadable = true;
    }
    if (match->in_shebang) {
        lg_end_header_word(match, match->shebang.name_end);
        lg_end_header_word(match, match->shebang.argument_end);
    }
    return 0;
}

LG_INLINE __u64 lg_chunk(struct lg_match *match, __u64 address)
{
    if ((address & ~7ULL) != match->chunk_address)
        lg_load_chunk(match, address & ~7ULL);
    return match->chunk;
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
    return (tops >> 7) * 0x0101010101010101ULL >> 56;
}

LG_INLINE bool lg_has_shebang(struct lg_match *match)
{
    __u64 header = lg_source_header(&match->source);

    return lg_byte(match, header) == '#' && lg_byte(match, header + 1) == '!';
}
