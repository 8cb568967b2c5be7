/* Judges one exec by the command table. The kernel and `check` both compile this: see state.h. */
#pragma once

#include "rules.h"
#include "subjects/commands/match/shebang.h"
#include "subjects/commands/match/skim.h"
#include "subjects/commands/match/stub.h"
#include "subjects/commands/match/word.h"

#define LG_STEPS_PER_ROUND (1 << 23) /* the most that bpf_loop() takes */
#define LG_ROUNDS 32

_Static_assert(LG_RULES_MAX < LG_VERDICT_WAIVED, "a verdict holds every rule's number");

/* Keeps the rule of the pattern on trial, if that is better than the verdict so far. */
LG_INLINE void lg_weigh_match(struct lg_match *match)
{
    __u16 verdict = match->trial.traits & LG_RULE_MASK;

    match->matched = false;
    if (match->trial.traits & LG_GIVES_ROLES) {
        match->roles |=
            match->trial.traits >> LG_ROLES_SHIFT & (match->unreadable ? LG_ROLE_TESTS : LG_ROLES);
        return;
    }
    if (lg_source_waived(&match->source, verdict))
        verdict |= LG_VERDICT_WAIVED;
    if (verdict < match->verdict)
        match->verdict = verdict;
}

LG_INLINE int lg_run_phase(struct lg_match *match)
{
    switch (match->phase) {
    case LG_MATCH_NEXT_NAME:
        return lg_phase_next_name(match);
    case LG_MATCH_BASE:
        return lg_phase_base(match);
    case LG_MATCH_NAME:
        return lg_phase_name(match);
    case LG_MATCH_PARENT:
        return lg_phase_parent(match);
    case LG_MATCH_PATTERN:
        return lg_phase_pattern(match);
    case LG_MATCH_ARGUMENT:
        return lg_phase_argument(match);
    case LG_MATCH_WORD:
        return lg_phase_word(match);
    case LG_MATCH_WORD_END:
        return lg_phase_word_end(match);
    case LG_MATCH_CLUSTER:
        return lg_phase_cluster(match);
    case LG_MATCH_SKIM:
    case LG_MATCH_SKIM_BESIDE:
        return lg_phase_skim(match);
    default:
        return lg_phase_shebang(match);
    }
}

static long lg_advance(__u32 step, void *data)
{
    struct lg_match *match = data;

    (void)step;
    lg_run_phase(match);
    if (match->matched)
        lg_weigh_match(match);
    return match->phase == LG_MATCH_DONE;
}

LG_DEFINE_PHASE(lg_begin_command)
{
    match->verdict = LG_NO_VERDICT;
    match->block_address = LG_NO_BLOCK;
    match->program.script = lg_has_shebang(match);
    lg_begin_program(match, lg_source_called(&match->source), 1);
}

/*
 * Takes a zeroed match with its source filled in. Returns the first matching rule that is not
 * waived, else the first that is, else -1. A pattern that cannot be tried to the end matches.
 */
LG_INLINE int lg_match_command(struct lg_match *match)
{
    lg_begin_command(match);
    for (int round = 0; round < LG_ROUNDS && match->phase != LG_MATCH_DONE; round++)
        lg_loop(LG_STEPS_PER_ROUND, lg_advance, match);
    if (match->phase != LG_MATCH_DONE)
        lg_weigh_match(match);
    return match->verdict == LG_NO_VERDICT ? -1 : match->verdict & (LG_VERDICT_WAIVED - 1);
}
