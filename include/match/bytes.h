/* Reads the strings of an exec, 8 aligned bytes at a time, and runs automata over them. */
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
        match->chunk_address = 1;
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
LG_INLINE __u32 lg_bytes_through_last(__u64 marks)
{
    marks |= marks >> 8;
    marks |= marks >> 16;
    marks |= marks >> 32;
    return (marks >> 7) * 0x0101010101010101ULL >> 56;
}

struct lg_loop_context {
    struct lg_match *match;
    __u64 argument;
};

static long lg_base_chunk(__u32 round, void *data)
{
    struct lg_loop_context *context = data;
    struct lg_match *match = context->match;
    __u64 chunk = lg_chunk(match, match->cursor);
    __u64 inside = ~0ULL << (match->cursor & 7) * 8;
    __u64 ends = lg_zero_bytes(chunk) & inside;
    __u64 slashes = lg_zero_bytes(chunk ^ 0x0101010101010101ULL * '/') & inside;

    (void)round;
    slashes &= (ends & -ends) - 1;
    match->cursor &= ~7ULL;
    if (slashes)
        match->result = match->cursor + lg_bytes_through_last(slashes) - context->argument;
    match->cursor += 8;
    return ends != 0;
}

/* The offset of a path's last component. */
LG_INLINE __u32 lg_base_of(struct lg_match *match, __u64 path)
{
    struct lg_loop_context context = {match, path};

    match->cursor = path;
    match->result = 0;
    lg_loop(LG_STRING_MAX / 8 + 1, lg_base_chunk, &context);
    return match->result;
}

static long lg_feed_byte(__u32 round, void *data)
{
    struct lg_loop_context *context = data;
    struct lg_match *match = context->match;
    __u8 byte = lg_byte(match, match->cursor);

    (void)round;
    if (!byte || byte == context->argument)
        return 1;
    match->result = lg_step(match, match->result, byte);
    match->cursor++;
    return !LG_ROW(match->result);
}

/* Steps until the string ends, the byte `stop` comes or the state is dead. Leaves the cursor. */
LG_INLINE __u32 lg_feed(struct lg_match *match, __u32 state, __u64 address, __u8 stop)
{
    struct lg_loop_context context = {match, stop};

    match->cursor = address;
    match->result = state;
    if (LG_ROW(state))
        lg_loop(LG_STRING_MAX, lg_feed_byte, &context);
    return match->result;
}

/* The state after the rest of a word, and its end. */
LG_INLINE __u32 lg_feed_word(struct lg_match *match, __u32 state, __u64 address)
{
    return lg_step(match, lg_feed(match, state, address, 0), 0);
}
