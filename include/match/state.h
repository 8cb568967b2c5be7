/*
 * Where the matcher stands. It is a flat state machine, because nested loops would take more
 * stack frames than BPF has. Each phase is a function that does a bounded piece of work and
 * names the next phase.
 *
 * The includer describes one exec with a struct lg_source that has the members `table` and
 * `argc`, and with these functions. An address of 0 stands for nothing.
 *
 *   lg_source_read(source, address, &chunk)   8 aligned bytes; false if they cannot be read
 *   lg_source_argument(source, index)         the address of argv[index]
 *   lg_source_filename(source)                the path that the caller gave
 *   lg_source_header(source)                  the file's first LG_HEADER_SIZE bytes
 *   lg_source_component(source, first)        the file's real name, then those of its parents
 *   lg_source_waived(source, rule)
 */
#pragma once

#include "match/layout.h"

enum lg_phase {
    LG_PHASE_DONE,
    LG_PHASE_NEXT_NAME, /* program.h */
    LG_PHASE_NAME,
    LG_PHASE_PARENT,
    LG_PHASE_PATTERN, /* arguments.h */
    LG_PHASE_ARGUMENT,
    LG_PHASE_WORD,
    LG_PHASE_CLUSTER,
    LG_PHASE_VALUE,
    LG_PHASE_SHEBANG, /* shebang.h */
};

/* The names that a program goes by. */
enum lg_name {
    LG_NAME_NONE,
    LG_NAME_CALLED, /* argv[0], or the script, module or applet */
    LG_NAME_FILENAME,
    LG_NAME_REAL, /* with symbolic links resolved */
};

/* Offsets into a script's header. An end of 0 means that the part is absent. */
struct lg_shebang {
    __u8 name;
    __u8 name_end;
    __u8 argument;
    __u8 argument_end;
};

/* The program that is being judged: the file itself, or what an interpreter was told to run. */
struct lg_program {
    __u64 called; /* the address of its LG_NAME_CALLED */
    __u32 base;   /* where the last component starts in that */
    __s32 first_argument;
    __u32 automata; /* the next place in the list of program automata */
    __u32 start;    /* the first state of the current one */
    __u32 judged;   /* the latest list of patterns, which the next name often yields again */
    __u32 interpreter;
};

/* One of the program's names, on its way through the program automaton. */
struct lg_path {
    __u64 address;
    __u32 component; /* offsets */
    __u32 at;
    __u32 state;
    __u32 labels; /* the next place in the list of patterns that it has yielded */
};

/* One pattern, on its way through the arguments. */
struct lg_trial {
    __u64 at;
    __s32 index; /* of the next argument */
    __u32 traits;
    __u32 arguments; /* the first state of the argument automaton */
    __u32 operands;  /* the current state of the operand automaton */
    __u32 option;    /* the state after an option's name; with LG_TAKES_VALUE, a value is due */
    __u32 cluster;   /* the flags of the letters so far, which count if the word is a cluster */
    __u32 seen;      /* the flags of all arguments so far */
    bool options_ended;
};

struct lg_match {
    struct lg_source source;
    __u64 chunk_address;
    __u64 chunk;
    __u64 cursor; /* the position and the result of the loops in bytes.h */
    __u32 result;
    __u32 verdict; /* the best rule so far, plus LG_WAIVED; lower is better */
    struct lg_program program;
    struct lg_path path;
    struct lg_trial trial;
    struct lg_shebang shebang;
    __u8 phase;
    __u8 resume; /* the phase after a list of patterns */
    __u8 name;
    __u8 depth;      /* how many interpreters led to the program */
    bool script;     /* the program is one */
    bool in_shebang; /* the command is the one that a script's first line makes */
    bool unreadable;
    bool has_shebang;
};

#define LG_WAIVED (LG_RULE_MASK + 1)
#define LG_NO_VERDICT (2 * LG_WAIVED)

/* Defines a phase. The verifier insists on the test for NULL, and on a result. */
#define LG_PHASE(name)                                                                             \
    LG_INLINE void name##_body(struct lg_match *match);                                            \
    LG_FUNCTION int name(struct lg_match *match)                                                   \
    {                                                                                              \
        if (match)                                                                                 \
            name##_body(match);                                                                    \
        return 0;                                                                                  \
    }                                                                                              \
    LG_INLINE void name##_body(struct lg_match *match)

LG_DEFINE_STEP(lg_command_step, lg_command_word)

LG_INLINE __u32 lg_step(const struct lg_match *match, __u32 state, __u8 byte)
{
    return lg_command_step(match->source.table, state, byte);
}

LG_INLINE __u32 lg_word(const struct lg_match *match, __u32 index)
{
    return lg_command_word(match->source.table, index);
}

/* Records a match of the pattern on trial. */
LG_INLINE void lg_convict(struct lg_match *match)
{
    __u32 verdict = match->trial.traits & LG_RULE_MASK;

    if (lg_source_waived(&match->source, verdict))
        verdict |= LG_WAIVED;
    if (verdict < match->verdict)
        match->verdict = verdict;
}
