/* Tries each pattern that names the program on its arguments, until the pattern is decided. */
#pragma once

#include "subjects/commands/match/program.h"

#define LG_IF_LAST (LG_SUBCOMMAND_IF_LAST | LG_EXCEPT_IF_LAST)

LG_INLINE void lg_end_trial(struct lg_match *match, bool matched)
{
    match->matched = matched;
    if (match->trial.traits & LG_INTERPRETER)
        lg_end_command(match);
    else
        match->phase = LG_MATCH_PATTERN;
}

/* An interpreter's trial has found what it runs. */
LG_INLINE void lg_follow(struct lg_match *match, __u64 called)
{
    match->program.depth++;
    match->program.script |= !(match->trial.traits & LG_MULTI_CALL);
    lg_begin_program(match, called, match->trial.index);
}

LG_INLINE void lg_begin_word(struct lg_match *match, __u64 address, enum lg_word_kind kind)
{
    match->trial.word = address;
    match->trial.at = 0;
    match->trial.state = match->trial.arguments;
    match->word_kind = kind;
    match->in_name = kind == LG_WORD_BARE || kind == LG_WORD_SHORT || kind == LG_WORD_LONG;
    match->phase = LG_MATCH_WORD;
}

/* The next of the patterns that a name has yielded. */
LG_DEFINE_PHASE(lg_phase_pattern)
{
    struct lg_program *program = &match->program;
    __u32 pattern = lg_table_at(match, match->path.labels++);
    __u32 traits;
    __u32 except;

    if (!pattern) {
        match->phase = program->resume;
        return;
    }
    traits = lg_table_at(match, pattern + LG_PATTERN_RULE);
    if (traits & LG_INTERPRETER) {
        /* Called by another name, a multi-call binary is that applet, and runs no other. */
        bool applies = !(traits & LG_MULTI_CALL) || program->name == LG_NAME_CALLED;

        if (applies && pattern > program->interpreter)
            program->interpreter = pattern;
        return;
    }
    if ((traits & LG_RULE_MASK) >= match->verdict ||
        (traits & LG_SCRIPTS_PASS && program->script) ||
        (match->spared && (traits & LG_RULE_MASK) == match->spared))
        return;
    /* A stub is a mock as a script is, but for a rule that names the stub itself. */
    if (traits & LG_SCRIPTS_PASS && match->is_stub && !program->depth &&
        program->name != LG_NAME_REAL) {
        program->judged = 0;
        return;
    }
    lg_begin_trial(match, pattern, traits);
    except = lg_table_at(match, pattern + LG_PATTERN_EXCEPT_PROGRAM);
    if (except && program->called) {
        lg_begin_word(match, program->called + program->base, LG_WORD_CALLED);
        match->trial.state = except;
    }
}

LG_INLINE bool lg_is_cleared(const struct lg_trial *trial)
{
    bool may_find_subcommand =
        LG_ROW(trial->operands) || trial->operands & (LG_SUBCOMMAND | LG_SUBCOMMAND_IF_LAST);

    return trial->seen & (LG_UNLESS | LG_UNLESS_OPTION | LG_CODE) || trial->operands & LG_EXCEPT ||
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

LG_INLINE void lg_begin_value(struct lg_match *match, __u64 address)
{
    if (match->trial.beside & LG_MODULE)
        lg_follow(match, address);
    else
        lg_begin_word(match, address, LG_WORD_VALUE);
}

LG_INLINE enum lg_word_kind lg_kind_of(struct lg_match *match, __u64 word)
{
    __u8 second;

    if (match->options_ended)
        return LG_WORD_OPERAND;
    second = lg_byte(match, word) == '-' ? lg_byte(match, word + 1) : 0;
    if (second != '-')
        return second ? LG_WORD_SHORT : LG_WORD_BARE;
    return lg_byte(match, word + 2) ? LG_WORD_LONG : LG_WORD_DASHES;
}

LG_INLINE bool lg_may_be_operand(enum lg_word_kind kind)
{
    return kind == LG_WORD_BARE || kind == LG_WORD_OPERAND;
}

LG_INLINE void lg_begin_argument(struct lg_match *match, __u64 address)
{
    struct lg_trial *trial = &match->trial;
    enum lg_word_kind kind = lg_kind_of(match, address);

    trial->beside = lg_may_be_operand(kind) ? trial->operands & ~LG_IF_LAST : 0;
    lg_begin_word(match, address, kind);
}

/* Ends the trial as soon as it is decided, or else takes up the next argument. */
LG_DEFINE_PHASE(lg_phase_argument)
{
    struct lg_trial *trial = &match->trial;
    bool at_end = trial->index > 0 && (__u32)trial->index >= match->source.argc;
    bool cleared = lg_is_cleared(trial);
    bool met = !cleared && lg_is_met(trial);
    __u64 address;

    if (match->unreadable || cleared || at_end || (met && !lg_is_open(trial))) {
        lg_end_trial(match, match->unreadable || met);
        return;
    }
    address = lg_argument_address(match, trial->index++);
    if (!address)
        match->unreadable = true;
    else if (trial->beside & LG_TAKES_VALUE)
        lg_begin_value(match, address);
    else
        lg_begin_argument(match, address);
}
