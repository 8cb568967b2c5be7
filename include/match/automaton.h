/*
 * A set of globs as a deterministic automaton over bytes, in a table of 32-bit words.
 *
 * A state is the index of a row, with flags in the top bits for the globs that have matched.
 * Row 0 is dead: nothing more can match. The byte 0 ends a word, and no wildcard matches it.
 */
#pragma once

#include "match/table.h"

#define LG_ROW_BITS 22
#define LG_TABLE_WORDS_MAX (1U << LG_ROW_BITS)
#define LG_ROW(state) ((state) & (LG_TABLE_WORDS_MAX - 1))
#define LG_FLAGS(state) ((state) & ~(LG_TABLE_WORDS_MAX - 1))
#define LG_FLAG(bit) (1U << (LG_ROW_BITS + (bit)))

/* The word before the row holds the index of a list of labels, which ends with 0. */
#define LG_LABELLED LG_FLAG(9)

enum lg_row_field {
    LG_ROW_RANGE, /* the first byte with a state of its own, plus 256 times how many have one */
    LG_ROW_END,   /* the state after the end of a word */
    LG_ROW_OTHER, /* the state after a byte outside the range */
    LG_ROW_BYTES, /* the states after the bytes of the range */
};

/* Where a row keeps the state that follows a byte other than 0. */
LG_INLINE __u32 lg_row_field(__u32 range, __u8 byte)
{
    __u32 position = byte - (range & 0xff);

    return position < range >> 8 ? LG_ROW_BYTES + position : LG_ROW_OTHER;
}

/* Finding a page is most of a step's cost, so it is done once unless the row crosses its end. */
LG_INLINE __u32 lg_row_step(lg_table table, __u32 kind, __u32 row, __u32 byte)
{
    lg_words page = lg_table_page(table, kind, row);
    __u32 at = row + (byte ? lg_row_field(lg_page_word(page, row), byte) : LG_ROW_END);

    if (at / LG_PAGE_WORDS != row / LG_PAGE_WORDS)
        page = lg_table_page(table, kind, at);
    return lg_page_word(page, at);
}

LG_FUNCTION __u32 lg_row_state(lg_table table, __u32 kind, __u32 row, __u32 byte)
{
    return lg_row_step(table, kind, row, byte);
}

/* Flags stay set once they are. */
LG_INLINE __u32 lg_next_state(lg_table table, __u32 kind, __u32 state, __u8 byte)
{
    return LG_ROW(state) ? lg_row_state(table, kind, LG_ROW(state), byte) | LG_FLAGS(state) : state;
}
