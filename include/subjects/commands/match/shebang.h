/*
 * A script runs as `INTERPRETER [ARGUMENT] SCRIPT ARGS...`. That command is judged together with
 * the script, from its first line as the kernel reads it, so that one exec has one verdict.
 */
#pragma once

#include "subjects/commands/match/program.h"

/* The kernel's BINPRM_BUF_SIZE. */
#define LG_HEADER_SIZE 256

LG_INLINE void lg_begin_interpreter(struct lg_match *match)
{
    match->in_shebang = true;
    match->block_address = LG_NO_BLOCK;
    match->program.script = false;
    match->program.depth = 0;
    lg_begin_program(match, lg_argument_address(match, LG_INDEX_INTERPRETER),
                     match->shebang.argument_end ? LG_INDEX_INTERPRETER_ARGUMENT : 0);
}

/* One byte of the first line. All that follows the interpreter is a single argument. */
LG_DEFINE_PHASE(lg_phase_shebang)
{
    struct lg_shebang *line = &match->shebang;
    __u32 at = 2 + match->path.at++;
    __u8 byte = at < LG_HEADER_SIZE - 1 ? lg_byte(match, lg_source_header(&match->source) + at) : 0;

    if (byte == ' ' || byte == '\t')
        return;
    if (!byte || byte == '\n') {
        match->phase = LG_MATCH_DONE;
        if (line->name_end)
            lg_begin_interpreter(match);
    } else if (!line->name_end || line->name_end == at) {
        line->name = line->name ? line->name : at;
        line->name_end = at + 1;
    } else {
        line->argument = line->argument ? line->argument : at;
        line->argument_end = at + 1;
    }
}
