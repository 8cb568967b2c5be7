/* Runs each name of a program through the program automata, to find the patterns that name it. */
#pragma once

#include "subjects/commands/match/bytes.h"

/* `busybox sh script` takes two. A limit keeps `sh sh sh ...` from costing quadratic time. */
#define LG_DEPTH_MAX 3

LG_INLINE void lg_begin_program(struct lg_match *match, __u64 called, __s32 first_argument)
{
    struct lg_program *program = &match->program;

    program->called = called;
    program->first_argument = first_argument;
    program->judged = 0;
    program->interpreter = 0;
    program->name = LG_NAME_NONE;
    program->start = lg_table_at(match, LG_SOLE_AUTOMATON);
    program->automaton = program->start ? 0 : lg_table_at(match, LG_PROGRAM_AUTOMATA);
    match->phase = program->start || program->automaton ? LG_MATCH_NEXT_NAME : LG_MATCH_DONE;
}

/* The arguments name no further program. A script's interpreter may be left to judge. */
LG_INLINE void lg_end_command(struct lg_match *match)
{
    bool goes_on = !match->in_shebang && match->program.script && lg_has_shebang(match);

    match->phase = goes_on ? LG_MATCH_SHEBANG : LG_MATCH_DONE;
    match->path.at = 0;
}

LG_INLINE void lg_begin_trial(struct lg_match *match, __u32 pattern, __u32 traits)
{
    struct lg_trial *trial = &match->trial;

    trial->index = match->program.first_argument;
    trial->traits = traits;
    trial->seen = 0;
    trial->beside = 0;
    trial->arguments = lg_table_at(match, pattern + LG_PATTERN_ARGUMENTS);
    trial->operands = lg_table_at(match, pattern + LG_PATTERN_OPERANDS);
    match->options_ended = false;
    match->unreadable = false;
    match->phase = LG_MATCH_ARGUMENT;
}

LG_INLINE void lg_end_program(struct lg_match *match)
{
    __u32 interpreter = match->program.interpreter;

    if (interpreter && match->program.depth < LG_DEPTH_MAX)
        lg_begin_trial(match, interpreter, lg_table_at(match, interpreter + LG_PATTERN_RULE));
    else
        lg_end_command(match);
}

LG_INLINE void lg_begin_path(struct lg_match *match, __u64 address, enum lg_match_phase phase)
{
    match->path.address = address;
    match->path.component = 0;
    match->path.at = 0;
    match->phase = address ? phase : LG_MATCH_NEXT_NAME;
}

LG_DEFINE_PHASE(lg_phase_next_name)
{
    struct lg_program *program = &match->program;
    bool is_the_file = !program->depth && !match->in_shebang;

    if (program->name == (is_the_file ? LG_NAME_REAL : LG_NAME_CALLED)) {
        program->automaton += program->automaton != 0;
        program->start = 0;
        program->name = LG_NAME_NONE;
    }
    if (program->name++ == LG_NAME_NONE && program->automaton)
        program->start = lg_table_at(match, program->automaton);
    if (program->name == LG_NAME_FILENAME && program->called == lg_source_filename(&match->source))
        program->name++;
    match->path.state = program->start;
    if (!match->path.state)
        lg_end_program(match);
    else if (program->name == LG_NAME_CALLED)
        lg_begin_path(match, program->called, LG_MATCH_BASE);
    else if (program->name == LG_NAME_FILENAME)
        lg_begin_path(match, lg_source_filename(&match->source), LG_MATCH_BASE);
    else
        lg_begin_path(match, lg_source_component(&match->source, true), LG_MATCH_NAME);
}

/* Notes the last slash in one chunk. Returns whether the path goes on. */
LG_INLINE bool lg_seek_base(struct lg_match *match)
{
    struct lg_path *path = &match->path;
    __u64 chunk = lg_chunk(match, path->address + path->at);
    __u32 skipped = (path->address + path->at) & 7;
    __u64 ends = lg_zero_bytes(chunk) >> skipped * 8;
    __u64 slashes = lg_zero_bytes(chunk ^ LG_EACH_BYTE * '/') >> skipped * 8;

    slashes &= (ends & -ends) - 1;
    if (slashes)
        path->component = path->at + lg_bytes_through_last(slashes);
    path->at += 8 - skipped;
    return !ends;
}

static long lg_base_step(__u32 index, void *data)
{
    (void)index;
    return !lg_seek_base(*(struct lg_match **)data);
}

/* The search for a path's last component. */
LG_DEFINE_PHASE(lg_phase_base)
{
    struct lg_path *path = &match->path;
    struct lg_match *context = match; /* a loop's context must lie on the stack */

    lg_loop(LG_STRING_MAX / sizeof(__u64), lg_base_step, &context);
    path->at = path->component;
    if (match->program.name == LG_NAME_CALLED)
        match->program.base = path->component;
    /* The file has other names than argv[0], but what an interpreter runs has only this one. */
    match->matched = match->unreadable && match->program.depth;
    match->phase = LG_MATCH_NAME;
}

/* One byte of a component. */
LG_DEFINE_PHASE(lg_phase_name)
{
    struct lg_path *path = &match->path;
    __u8 byte = lg_byte(match, path->address + path->at++);
    __u32 state = lg_step(match, path->state, byte == '/' ? 0 : byte);

    path->state = LG_ROW(state);
    if (!path->state || path->at > LG_STRING_MAX)
        match->phase = LG_MATCH_NEXT_NAME;
    else if (!byte || byte == '/')
        match->phase = LG_MATCH_PARENT;
    if (!(state & LG_LABELLED))
        return;
    path->labels = lg_table_at(match, path->state - 1);
    if (path->labels == match->program.judged)
        return;
    match->program.judged = path->labels;
    match->program.resume = match->phase;
    match->phase = LG_MATCH_PATTERN;
}

/* One byte back towards the start of the component before, which is neither empty nor ".". */
LG_DEFINE_PHASE(lg_phase_parent)
{
    struct lg_path *path = &match->path;
    __u64 start;

    if (match->program.name == LG_NAME_REAL) {
        lg_begin_path(match, lg_source_component(&match->source, false), LG_MATCH_NAME);
        return;
    }
    if (!path->component) {
        match->phase = LG_MATCH_NEXT_NAME;
        return;
    }
    path->at = --path->component;
    start = path->address + path->component;
    if (path->component && lg_byte(match, start - 1) != '/')
        return;
    if (lg_byte(match, start + (lg_byte(match, start) == '.')) != '/')
        match->phase = LG_MATCH_NAME;
}
