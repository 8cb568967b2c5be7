/* Judges one exec by the command table. The kernel and `check` both compile this: see state.h. */
#pragma once

#include "match/arguments.h"
#include "match/shebang.h"

/* One bpf_loop() makes at most 2^23 calls. All rounds suffice for 500 patterns that each have to
 * read 100,000 arguments. */
#define LG_STEPS_PER_ROUND (1 << 23)
#define LG_ROUNDS 16

static long lg_advance(__u32 step, void *data)
{
    struct lg_match *match = data;

    (void)step;
    switch (match->phase) {
    case LG_PHASE_NEXT_NAME:
        lg_phase_next_name(match);
        return 0;
    case LG_PHASE_NAME:
        lg_phase_name(match);
        return 0;
    case LG_PHASE_PARENT:
        lg_phase_parent(match);
        return 0;
    case LG_PHASE_PATTERN:
        lg_phase_pattern(match);
        return 0;
    case LG_PHASE_ARGUMENT:
        lg_phase_argument(match);
        return 0;
    case LG_PHASE_WORD:
        lg_phase_word(match);
        return 0;
    case LG_PHASE_CLUSTER:
        lg_phase_cluster(match);
        return 0;
    case LG_PHASE_VALUE:
        lg_phase_value(match);
        return 0;
    case LG_PHASE_SHEBANG:
        lg_phase_shebang(match);
        return 0;
    default:
        return 1;
    }
}

LG_PHASE(lg_begin_command)
{
    match->verdict = LG_NO_VERDICT;
    match->chunk_address = 1;
    match->has_shebang = lg_has_shebang(match);
    match->script = match->has_shebang;
    lg_begin_program(match, lg_argument_address(match, 0), 1);
}

/*
 * Takes a zeroed match with its source filled in. Returns the first matching rule that is not
 * waived, else the first that is, else -1. A pattern that cannot be tried to the end matches.
 */
LG_INLINE int lg_match_command(struct lg_match *match)
{
    lg_begin_command(match);
    for (int round = 0; round < LG_ROUNDS && match->phase != LG_PHASE_DONE; round++)
        lg_loop(LG_STEPS_PER_ROUND, lg_advance, match);
    if (match->phase != LG_PHASE_DONE)
        lg_convict(match);
    return match->verdict == LG_NO_VERDICT ? -1 : (int)(match->verdict & LG_RULE_MASK);
}
