/* Tells whether a name fits one of a list of globs. Word 0 of the table is the first state. */
#pragma once

#include "match/automaton.h"

#define LG_NAME_LISTED LG_FLAG(0)

/* Feed the name's bytes to lg_next_state() from here. */
LG_INLINE __u32 lg_names_start(lg_table table, __u32 kind)
{
    return lg_table_word(table, kind, 0);
}

LG_INLINE bool lg_names_match(lg_table table, __u32 kind, __u32 state)
{
    return lg_next_state(table, kind, state, 0) & LG_NAME_LISTED;
}
