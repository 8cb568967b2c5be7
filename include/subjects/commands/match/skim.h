/*
 * Runs the automata over the middle of a word, where a byte needs no more than a step. It keeps
 * hold of the table's page, since finding that is most of the cost of a single step.
 */
#pragma once

#include "subjects/commands/match/bytes.h"

struct lg_skim {
    struct lg_match *match;
    lg_words page;
    __u32 first; /* the index of the page's first word */
    __u32 at;
};

/* All ones in the bytes before the end of the word, or of an option's name. */
LG_INLINE __u64 lg_plain_mask(__u64 chunk, bool in_name)
{
    __u64 stops = lg_zero_bytes(chunk) | lg_zero_bytes(chunk ^ LG_EACH_BYTE * '=' * in_name);

    return ((stops & -stops) >> 7) - 1;
}

LG_INLINE __u32 lg_skim_step(const struct lg_skim *skim, __u32 state, __u8 byte)
{
    __u64 at = LG_ROW(state) - skim->first;

    LG_HIDE(at);
    if (at < LG_PAGE_WORDS) {
        at += lg_row_field(lg_word_on_page(skim->page, skim->first, at), byte);
        LG_HIDE(at);
        if (at < LG_PAGE_WORDS)
            return lg_word_on_page(skim->page, skim->first, at) | LG_FLAGS(state);
    }
    return lg_step(skim->match, state, byte);
}

static long lg_skim_chunk(__u32 index, void *data)
{
    struct lg_skim *skim = data;
    struct lg_trial *trial = &skim->match->trial;
    __u64 address = trial->word + skim->at;
    __u64 bytes = lg_chunk(skim->match, address) >> (address & 7) * 8;
    __u64 mask = lg_plain_mask(bytes, skim->match->in_name);
    __u32 state = trial->state;

    (void)index;
    skim->at += (mask & LG_EACH_BYTE) * LG_EACH_BYTE >> 56;
    bytes &= mask;
    if (!bytes)
        return true;
    for (; bytes && LG_ROW(state); bytes >>= 8)
        state = lg_skim_step(skim, state, bytes);
    trial->state = state;
    return !LG_ROW(state) || (trial->word + skim->at) & 7;
}

/* The word's two readings take turns in `state`. One that lives on has come as far as any can. */
LG_DEFINE_PHASE(lg_phase_skim)
{
    struct lg_trial *trial = &match->trial;
    __u32 row = LG_ROW(trial->state);
    struct lg_skim skim = {match, 0, row - row % LG_PAGE_WORDS, trial->at};

    skim.page = row ? lg_table_page(match->source.table, LG_TABLE_COMMANDS, row) : 0;
    if (skim.page)
        lg_loop(LG_STRING_MAX / sizeof(__u64), lg_skim_chunk, &skim);

    __u32 state = trial->state;

    if (LG_ROW(state))
        trial->skimmed = skim.at;
    if (match->phase == LG_MATCH_SKIM_BESIDE || LG_ROW(trial->beside)) {
        trial->state = trial->beside;
        trial->beside = state;
        if (match->phase == LG_MATCH_SKIM) {
            match->phase = LG_MATCH_SKIM_BESIDE;
            return;
        }
    }
    trial->at = trial->skimmed;
    match->phase = LG_ROW(trial->state | trial->beside) ? LG_MATCH_WORD : LG_MATCH_WORD_END;
}
