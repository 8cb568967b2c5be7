/* Classifies a variable's name, a byte at a time. Word 0 of the table is the first state. */
#pragma once

#include "match/automaton.h"

#define LG_ENV_STRIP LG_FLAG(0)
#define LG_ENV_SESSION LG_FLAG(1)

LG_INLINE __u32 lg_env_start(lg_table table)
{
    return lg_table_word(table, LG_TABLE_ENV, 0);
}

/* Returns 0 once no name that starts this way has a class. */
LG_INLINE __u32 lg_env_step(lg_table table, __u32 state, __u8 byte)
{
    return lg_next_state(table, LG_TABLE_ENV, state, byte);
}

/* The LG_ENV_ bits of the name that led to `state`. */
LG_INLINE __u32 lg_env_class(lg_table table, __u32 state)
{
    return LG_FLAGS(lg_env_step(table, state, 0));
}
