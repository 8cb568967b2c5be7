/*
 * Where the matcher stands. It is a flat state machine, because nested loops would take more
 * stack frames than BPF has. Each phase is a function that does a bounded piece of work and
 * names the next phase.
 *
 * The includer describes one exec with a struct lg_source that has the members `table` and
 * `argc`, and with these functions. An address of 0 stands for nothing.
 *
 *   lg_source_read(source, address, block)    an aligned block; false if it cannot be read
 *   lg_source_argument(source, index)         the address of argv[index]
 *   lg_source_called(source)                  that of argv[0], or the filename's if they are one
 *   lg_source_filename(source)                the path that the caller gave
 *   lg_source_header(source)                  the file's first LG_HEADER_SIZE bytes
 *   lg_source_component(source, first)        the file's real name, then those of its parents
 *   lg_source_waived(source, rule)
 */
#pragma once

#include "subjects/commands/match/layout.h"

enum lg_match_phase {
    LG_MATCH_DONE,
    LG_MATCH_NEXT_NAME, /* program.h */
    LG_MATCH_BASE,
    LG_MATCH_NAME,
    LG_MATCH_PARENT,
    LG_MATCH_PATTERN, /* trial.h */
    LG_MATCH_ARGUMENT,
    LG_MATCH_WORD, /* word.h */
    LG_MATCH_WORD_END,
    LG_MATCH_CLUSTER,
    LG_MATCH_SKIM, /* skim.h */
    LG_MATCH_SKIM_BESIDE,
    LG_MATCH_SHEBANG, /* shebang.h */
};

/* What the word that is being read is. */
enum lg_word_kind {
    LG_WORD_CALLED,  /* the name that the program was called by */
    LG_WORD_BARE,    /* an operand, unless the pattern lists it as an option */
    LG_WORD_SHORT,   /* -a or -abc */
    LG_WORD_LONG,    /* --name or --name=value */
    LG_WORD_DASHES,  /* -- */
    LG_WORD_OPERAND, /* after those */
    LG_WORD_VALUE,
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
    __u32 automaton; /* the place in the list of program automata; 0 if there is only one */
    __u32 start;     /* the first state of that one */
    __u32 judged;    /* the latest list of patterns, which the next name often yields again */
    __u32 interpreter;
    __u8 name;   /* enum lg_name */
    __u8 resume; /* the phase after a list of patterns */
    __u8 depth;  /* how many interpreters led to it */
    bool script;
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
    __u64 word;  /* the address of the current one */
    __u32 at;    /* an offset in it */
    __s32 index; /* of the next argument */
    __u32 traits;
    __u32 arguments; /* the first state of the argument automaton */
    __u32 operands;  /* the operand automaton's state after the operands so far */
    __u32 seen;      /* the flags of the arguments so far */
    __u32 state;     /* the argument automaton's state in the word */
    /*
     * A second reading of the word: as an operand, or as a value joined to its option. In a
     * cluster, the flags of its letters. Between words, LG_TAKES_VALUE says that a value is due.
     */
    __u32 beside;
    __u32 skimmed; /* the offset that `at` skips to */
};

/* It lives on the BPF stack, which the hook's whole call chain shares: keep it small. */
struct lg_match {
    struct lg_source source;
    __u64 block_address;
    __u64 block[LG_BLOCK_BYTES / sizeof(__u64)];
    struct lg_program program;
    struct lg_path path;
    struct lg_trial trial;
    struct lg_shebang shebang;
    __u16 verdict; /* the best rule so far, plus LG_VERDICT_WAIVED; lower is better */
    __u16 spared;  /* a rule that the includer wants left out, or 0 */
    __u8 roles;    /* that the patterns so far give */
    __u8 phase;
    __u8 word_kind : 3;
    bool options_ended : 1;
    bool in_name : 1;    /* of what may be an option, which ends at the first "=" */
    bool in_shebang : 1; /* the command is the one that a script's first line makes */
    bool is_stub : 1;    /* the includer has found the file to be one of match/stub.h */
    bool unreadable : 1;
    bool matched : 1; /* the pattern on trial just has */
};

#define LG_VERDICT_WAIVED 0x8000
#define LG_NO_VERDICT 0xffff
#define LG_NO_BLOCK 1 /* is not aligned, so it equals no block's address */

/* Defines a phase. The verifier insists on the test for NULL, and on a result. */
#define LG_DEFINE_PHASE(name)                                                                      \
    LG_INLINE void name##_body(struct lg_match *match);                                            \
    LG_FUNCTION int name(struct lg_match *match)                                                   \
    {                                                                                              \
        if (match)                                                                                 \
            name##_body(match);                                                                    \
        return 0;                                                                                  \
    }                                                                                              \
    LG_INLINE void name##_body(struct lg_match *match)

LG_INLINE __u32 lg_step(const struct lg_match *match, __u32 state, __u8 byte)
{
    return lg_next_state(match->source.table, LG_TABLE_COMMANDS, state, byte);
}

LG_INLINE __u32 lg_table_at(const struct lg_match *match, __u32 index)
{
    return lg_table_word(match->source.table, LG_TABLE_COMMANDS, index);
}
