/*
 * Tells whether a name fits one of a list of globs. The table starts with the first states of its
 * automata, and a 0. There is one, unless globs with several stars would make it too large.
 */
#pragma once

#include "match/automaton.h"

#define LG_NAME_LISTED LG_FLAG(0)
/* Enough steps for any search. */
#define LG_NAME_STEPS_MAX (1 << 23)

/* Starts as zeros, but for the first four. */
struct lg_name_search {
    __u64 name; /* an address */
    lg_table table;
    __u32 kind;
    __u32 length; /* unless a NUL ends it sooner */
    __u32 automaton;
    __u32 state;
    __u32 at;
    __u32 is_listed;
};

/* Reads one byte with one automaton. Returns true once `is_listed` is known. */
LG_FUNCTION int lg_name_search_advance(struct lg_name_search *search)
{
    if (!search)
        return true;
    if (!search->state) {
        lg_words page = lg_table_page(search->table, search->kind, search->automaton);

        search->state = lg_page_word(page, search->automaton++);
        search->at = 0;
        return !search->state;
    }

    __u8 byte = search->at < search->length ? lg_byte_at(search->name + search->at++) : 0;
    bool ends_word = byte == '/' && (search->kind & ~1U) == LG_TABLE_SOCKETS;
    __u32 state =
        lg_row_step(search->table, search->kind, LG_ROW(search->state), ends_word ? 0 : byte);

    search->state = byte ? state : 0;
    search->is_listed = state & LG_NAME_LISTED;
    return search->is_listed != 0;
}

static long lg_name_search_step(__u32 index __attribute__((unused)), void *search)
{
    return lg_name_search_advance(search) != 0;
}

LG_INLINE bool lg_name_is_listed(lg_table table, __u32 kind, __u64 name, __u32 length)
{
    struct lg_name_search search = {name, table, kind, length, 0, 0, 0, 0};

    lg_loop(LG_NAME_STEPS_MAX, lg_name_search_step, &search);
    return search.is_listed != 0;
}
