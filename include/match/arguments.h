/* Tries a pattern on the arguments, which it reads as getopt_long(3) would. */
#pragma once

#include "match/program.h"

#define LG_ANY_UNLESS (LG_UNLESS | LG_UNLESS_OPTION)
#define LG_IF_LAST (LG_SUBCOMMAND_IF_LAST | LG_EXCEPT_IF_LAST)
/* What counts in a word that is no option, however it looks. */
#define LG_PLAIN (LG_ARGS | LG_WITH | LG_UNLESS)

LG_INLINE bool lg_called_otherwise(struct lg_match *match, __u32 pattern)
{
    __u32 start = lg_word(match, pattern + LG_PATTERN_EXCEPT_PROGRAM);

    return start && match->program.called &&
           lg_feed_word(match, start, match->program.called + match->program.base) & LG_EXCEPT;
}

/* The next of the patterns that a name has yielded. */
LG_PHASE(lg_phase_pattern)
{
    __u32 pattern = lg_word(match, match->path.labels++);
    __u32 traits;

    if (!pattern) {
        match->phase = match->resume;
        return;
    }
    traits = lg_word(match, pattern + LG_PATTERN_RULE);
    if (traits & LG_INTERPRETER) {
        /* Called by another name, a multi-call binary is that applet, and runs no other. */
        bool applies = !(traits & LG_MULTI_CALL) || match->name == LG_NAME_CALLED;

        if (applies && pattern > match->program.interpreter)
            match->program.interpreter = pattern;
        return;
    }
    if ((traits & LG_RULE_MASK) >= match->verdict || (traits & LG_SCRIPTS_PASS && match->script))
        return;
    if (!lg_called_otherwise(match, pattern))
        lg_begin_trial(match, pattern, traits);
}

LG_INLINE void lg_end_trial(struct lg_match *match, bool matched)
{
    if (matched)
        lg_convict(match);
    if (match->trial.traits & LG_INTERPRETER)
        lg_end_command(match);
    else
        match->phase = LG_PHASE_PATTERN;
}

/* The interpreter's trial has found what it runs. */
LG_INLINE void lg_follow(struct lg_match *match, __u64 called)
{
    match->depth++;
    match->script |= !(match->trial.traits & LG_MULTI_CALL);
    lg_begin_program(match, called, match->trial.index);
    if (match->unreadable)
        lg_end_trial(match, true);
}

LG_INLINE bool lg_is_cleared(const struct lg_trial *trial)
{
    bool may_find_subcommand =
        LG_ROW(trial->operands) || trial->operands & (LG_SUBCOMMAND | LG_SUBCOMMAND_IF_LAST);

    return trial->seen & LG_ANY_UNLESS || trial->operands & LG_EXCEPT ||
           (trial->traits & LG_NEEDS_SUBCOMMAND && !may_find_subcommand);
}

/* Whether the pattern matches if no further argument comes. */
LG_INLINE bool lg_is_met(const struct lg_trial *trial)
{
    if (trial->traits & LG_INTERPRETER || trial->operands & LG_EXCEPT_IF_LAST)
        return false;
    return (!(trial->traits & LG_NEEDS_ARGS) || trial->seen & LG_ARGS) &&
           (!(trial->traits & LG_NEEDS_WITH) || trial->seen & LG_WITH) &&
           (!(trial->traits & LG_NEEDS_SUBCOMMAND) ||
            trial->operands & (LG_SUBCOMMAND | LG_SUBCOMMAND_IF_LAST));
}

/* Whether a further argument could still clear a pattern that is met. */
LG_INLINE bool lg_is_open(const struct lg_trial *trial)
{
    return trial->traits & LG_HAS_UNLESS || LG_ROW(trial->operands) || trial->operands & LG_IF_LAST;
}

/* Ends the trial as soon as it is decided, or else takes up the next argument. */
LG_PHASE(lg_phase_argument)
{
    struct lg_trial *trial = &match->trial;
    bool at_end = trial->index > 0 && (__u32)trial->index >= match->source.argc;

    if (match->unreadable || lg_is_cleared(trial)) {
        lg_end_trial(match, match->unreadable);
        return;
    }
    if (at_end || (lg_is_met(trial) && !lg_is_open(trial))) {
        lg_end_trial(match, lg_is_met(trial));
        return;
    }
    trial->at = lg_argument_address(match, trial->index++);
    if (!trial->at)
        match->unreadable = true;
    else
        match->phase = trial->option & LG_TAKES_VALUE ? LG_PHASE_VALUE : LG_PHASE_WORD;
}

LG_INLINE void lg_take_operand(struct lg_match *match)
{
    struct lg_trial *trial = &match->trial;

    if (trial->traits & LG_INTERPRETER)
        lg_follow(match, trial->at);
    else
        trial->operands = lg_feed_word(match, trial->operands & ~LG_IF_LAST, trial->at);
}

/*
 * Reads the word up to its first "=" as the name of an option. If that takes a value, it prepares
 * for it. Otherwise it only adds the flags of the whole word.
 */
LG_INLINE bool lg_take_value_option(struct lg_match *match, bool dashed)
{
    struct lg_trial *trial = &match->trial;
    __u32 name = lg_feed(match, trial->arguments, trial->at, '=');
    __u64 end = match->cursor;
    __u32 flags = LG_FLAGS(lg_step(match, name, 0));

    trial->seen |= LG_FLAGS(lg_feed_word(match, name, end));
    if (!(flags & LG_TAKES_VALUE))
        return false;
    trial->seen |= flags;
    trial->option = (dashed && end == trial->at + 2 ? name : lg_step(match, name, '=')) | flags;
    if (lg_byte(match, end) == '=') {
        trial->at = end + 1;
        match->phase = LG_PHASE_VALUE;
    }
    return true;
}

/* An argument that is not the value of an option. */
LG_PHASE(lg_phase_word)
{
    struct lg_trial *trial = &match->trial;
    __u8 second = lg_byte(match, trial->at) == '-' ? lg_byte(match, trial->at + 1) : 0;

    match->phase = LG_PHASE_ARGUMENT;
    if (trial->options_ended) {
        trial->seen |= lg_feed_word(match, trial->arguments, trial->at) & LG_PLAIN;
    } else if (second == '-' && !lg_byte(match, trial->at + 2)) {
        trial->seen |= LG_FLAGS(lg_feed_word(match, trial->arguments, trial->at));
        trial->options_ended = true;
        return;
    } else if (lg_take_value_option(match, second)) {
        return;
    }
    if (!second || trial->options_ended) {
        lg_take_operand(match);
    } else if (second != '-' && trial->traits & LG_CLUSTERS) {
        trial->at++;
        trial->option = lg_step(match, trial->arguments, '-');
        trial->cluster = 0;
        match->phase = LG_PHASE_CLUSTER;
    }
}

LG_INLINE bool lg_is_digit(__u8 byte)
{
    return byte >= '0' && byte <= '9';
}

LG_INLINE bool lg_is_letter(__u8 byte)
{
    return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
}

/* One byte of -abc. A number is one option, so that -10 is not -1 and -0. */
LG_PHASE(lg_phase_cluster)
{
    struct lg_trial *trial = &match->trial;
    __u8 byte = lg_byte(match, trial->at++);
    __u8 next;
    __u32 flags;

    if (!lg_is_letter(byte) && !lg_is_digit(byte)) {
        match->phase = LG_PHASE_ARGUMENT;
        return;
    }
    next = lg_byte(match, trial->at);
    trial->option = lg_step(match, trial->option, byte);
    if (lg_is_digit(byte) && lg_is_digit(next))
        return;
    flags = LG_FLAGS(lg_step(match, trial->option, 0));
    trial->cluster |= flags;
    if (next && !(flags & LG_TAKES_VALUE)) {
        trial->option = lg_step(match, trial->arguments, '-');
        return;
    }
    trial->seen |= trial->cluster;
    trial->option |= flags;
    match->phase = next ? LG_PHASE_VALUE : LG_PHASE_ARGUMENT;
}

/* The value of an option counts by itself, and joined to it as --option=value or -ovalue. */
LG_PHASE(lg_phase_value)
{
    struct lg_trial *trial = &match->trial;
    __u32 option = trial->option;

    trial->option = 0;
    match->phase = LG_PHASE_ARGUMENT;
    if (option & LG_CODE) {
        lg_end_trial(match, false);
    } else if (option & LG_MODULE) {
        lg_follow(match, trial->at);
    } else {
        trial->seen |= lg_feed_word(match, trial->arguments, trial->at) & LG_PLAIN;
        trial->seen |= LG_FLAGS(lg_feed_word(match, option, trial->at));
    }
}
