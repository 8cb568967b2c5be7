/* Reads one argument, as getopt_long(3) would. */
#pragma once

#include "subjects/commands/match/trial.h"

/* What counts in a word that is no option, however it looks. */
#define LG_PLAIN (LG_ARGS | LG_WITH | LG_UNLESS)

/*
 * An option's value counts by itself, and joined to the option, whose state so far is `joined`.
 * It is the rest of the word if `attached`, and else the next argument.
 */
LG_INLINE void lg_expect_value(struct lg_match *match, __u32 joined, bool attached)
{
    struct lg_trial *trial = &match->trial;

    trial->seen |= LG_FLAGS(joined);
    trial->beside = joined;
    match->phase = LG_MATCH_ARGUMENT;
    if (attached)
        lg_begin_value(match, trial->word + trial->at);
}

/* The word up to its end or its first "=" may be an option that takes a value. */
LG_INLINE bool lg_take_value_option(struct lg_match *match, __u8 byte)
{
    struct lg_trial *trial = &match->trial;
    __u32 flags = LG_FLAGS(lg_step(match, trial->state, 0));
    bool lone_letter = match->word_kind == LG_WORD_SHORT && trial->at == sizeof("-n") && !byte;

    match->in_name = false;
    if (!(flags & LG_TAKES_VALUE))
        return false;
    if (!lone_letter)
        trial->state = lg_step(match, trial->state, '=');
    lg_expect_value(match, trial->state | flags, byte == '=');
    return true;
}

/* One byte of a word, which is left as soon as no glob can match it any more. */
LG_DEFINE_PHASE(lg_phase_word)
{
    struct lg_trial *trial = &match->trial;
    __u8 byte = lg_byte(match, trial->word + trial->at++);

    if (match->in_name && (!byte || byte == '=') && lg_take_value_option(match, byte))
        return;
    trial->state = lg_step(match, trial->state, byte);
    trial->beside = lg_step(match, trial->beside, byte);
    if (!byte || !(LG_ROW(trial->state) || LG_ROW(trial->beside)) || trial->at > LG_STRING_MAX)
        match->phase = LG_MATCH_WORD_END;
    else
        match->phase = LG_MATCH_SKIM;
}

LG_INLINE void lg_begin_cluster(struct lg_match *match)
{
    match->trial.at = 1;
    match->trial.state = lg_step(match, match->trial.arguments, '-');
    match->phase = LG_MATCH_CLUSTER;
}

LG_DEFINE_PHASE(lg_phase_word_end)
{
    struct lg_trial *trial = &match->trial;
    enum lg_word_kind kind = match->word_kind;
    __u32 beside = trial->beside;

    match->phase = LG_MATCH_ARGUMENT;
    trial->beside = 0;
    trial->seen |= trial->state & LG_PLAIN;
    if (kind != LG_WORD_OPERAND && kind != LG_WORD_VALUE)
        trial->seen |= trial->state & LG_UNLESS_OPTION;

    if (kind == LG_WORD_VALUE)
        trial->seen |= LG_FLAGS(beside);
    else if (kind == LG_WORD_DASHES)
        match->options_ended = true;
    else if (kind == LG_WORD_SHORT && trial->traits & LG_CLUSTERS)
        lg_begin_cluster(match);
    else if (lg_may_be_operand(kind) && trial->traits & LG_INTERPRETER)
        lg_follow(match, trial->word);
    else if (lg_may_be_operand(kind))
        trial->operands = beside;
}

LG_INLINE bool lg_is_digit(__u8 byte)
{
    return byte >= '0' && byte <= '9';
}

LG_INLINE bool lg_is_letter(__u8 byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/*
 * One byte of -abc. A number is one option, so that -10 is not -1 and -0. A word with anything
 * else before a value, such as -auto-approve, is no cluster.
 */
LG_DEFINE_PHASE(lg_phase_cluster)
{
    struct lg_trial *trial = &match->trial;
    __u8 byte = lg_byte(match, trial->word + trial->at++);
    __u8 next;

    if (!lg_is_letter(byte) && !lg_is_digit(byte)) {
        trial->seen |= byte ? 0 : trial->beside;
        match->phase = LG_MATCH_ARGUMENT;
        return;
    }
    next = lg_byte(match, trial->word + trial->at);
    trial->state = lg_step(match, trial->state, byte);
    if (lg_is_digit(byte) && lg_is_digit(next))
        return;
    trial->beside |= LG_FLAGS(lg_step(match, trial->state, 0));
    if (trial->beside & LG_TAKES_VALUE)
        lg_expect_value(match, trial->state | trial->beside, next);
    else
        trial->state = lg_step(match, trial->arguments, '-');
}
