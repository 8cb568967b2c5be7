/* Runs each name of a program through the program automata, to find the patterns that name it. */
#pragma once

#include "match/bytes.h"

/* Room for `busybox sh script` behind a dynamic loader. */
#define LG_DEPTH_MAX 3

LG_INLINE void lg_begin_program(struct lg_match *match, __u64 called, __s32 first_argument)
{
    match->program = (struct lg_program){
        .called = called,
        .base = called ? lg_base_of(match, called) : 0,
        .first_argument = first_argument,
        .automata = lg_word(match, LG_PROGRAM_AUTOMATA),
    };
    match->name = LG_NAME_NONE;
    match->phase = match->program.automata ? LG_PHASE_NEXT_NAME : LG_PHASE_DONE;
}

/* Nothing further is named by the arguments. A script's interpreter may be left to judge. */
LG_INLINE void lg_end_command(struct lg_match *match)
{
    match->phase = match->has_shebang && !match->in_shebang ? LG_PHASE_SHEBANG : LG_PHASE_DONE;
    match->path.at = 0;
}

LG_INLINE void lg_begin_trial(struct lg_match *match, __u32 pattern, __u32 traits)
{
    match->trial = (struct lg_trial){
        .index = match->program.first_argument,
        .traits = traits,
        .arguments = lg_word(match, pattern + LG_PATTERN_ARGUMENTS),
        .operands = lg_word(match, pattern + LG_PATTERN_OPERANDS),
    };
    match->unreadable = false;
    match->phase = LG_PHASE_ARGUMENT;
}

LG_INLINE void lg_end_program(struct lg_match *match)
{
    __u32 interpreter = match->program.interpreter;

    if (interpreter && match->depth < LG_DEPTH_MAX)
        lg_begin_trial(match, interpreter, lg_word(match, interpreter + LG_PATTERN_RULE));
    else
        lg_end_command(match);
}

LG_INLINE void lg_begin_component(struct lg_match *match, __u64 path, __u32 offset)
{
    match->path.address = path;
    match->path.component = offset;
    match->path.at = offset;
    match->phase = path ? LG_PHASE_NAME : LG_PHASE_NEXT_NAME;
}

LG_PHASE(lg_phase_next_name)
{
    struct lg_program *program = &match->program;
    bool is_the_file = !match->depth && !match->in_shebang;
    __u64 filename;

    if (match->name == LG_NAME_NONE || match->name == LG_NAME_REAL || !is_the_file) {
        program->start = lg_word(match, program->automata++);
        match->name = LG_NAME_NONE;
    }
    match->path.state = program->start;
    match->name++;
    if (!program->start) {
        lg_end_program(match);
    } else if (match->name == LG_NAME_CALLED) {
        lg_begin_component(match, program->called, program->base);
    } else if (match->name == LG_NAME_FILENAME) {
        filename = lg_source_filename(&match->source);
        lg_begin_component(match, filename, lg_base_of(match, filename));
    } else {
        lg_begin_component(match, lg_source_component(&match->source, true), 0);
    }
}

/* One byte of a component. */
LG_PHASE(lg_phase_name)
{
    struct lg_path *path = &match->path;
    __u8 byte = lg_byte(match, path->address + path->at++);
    __u32 state = lg_step(match, path->state, byte == '/' ? 0 : byte);

    path->state = LG_ROW(state);
    if (!path->state || path->at > LG_STRING_MAX)
        match->phase = LG_PHASE_NEXT_NAME;
    else if (!byte || byte == '/')
        match->phase = LG_PHASE_PARENT;
    if (!(state & LG_LABELLED))
        return;
    path->labels = lg_word(match, path->state - 1);
    if (path->labels == match->program.judged)
        return;
    match->program.judged = path->labels;
    match->resume = match->phase;
    match->phase = LG_PHASE_PATTERN;
}

/* One byte back towards the start of the component before, which is neither empty nor ".". */
LG_PHASE(lg_phase_parent)
{
    struct lg_path *path = &match->path;
    __u64 at;

    if (match->name == LG_NAME_REAL) {
        lg_begin_component(match, lg_source_component(&match->source, false), 0);
        return;
    }
    if (!path->component) {
        match->phase = LG_PHASE_NEXT_NAME;
        return;
    }
    at = path->address + --path->component;
    if (path->component && lg_byte(match, at - 1) != '/')
        return;
    if (lg_byte(match, at) == '.')
        at++;
    if (lg_byte(match, at) != '/')
        lg_begin_component(match, path->address, path->component);
}
