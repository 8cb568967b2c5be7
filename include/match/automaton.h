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

/* Defines the step function for one table. Flags stay set once they are. */
#define LG_DEFINE_STEP(name, read_word)                                                            \
    LG_INLINE __u32 name(lg_table table, __u32 state, __u8 byte)                                   \
    {                                                                                              \
        __u32 row = LG_ROW(state);                                                                 \
        __u32 field = LG_ROW_END;                                                                  \
                                                                                                   \
        if (!row)                                                                                  \
            return state;                                                                          \
        if (byte)                                                                                  \
            field = lg_row_field(read_word(table, row + LG_ROW_RANGE), byte);                      \
        return read_word(table, row + field) | LG_FLAGS(state);                                    \
    }
