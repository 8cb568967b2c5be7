/*
 * The command table. One automaton reads a program's name and yields the patterns that name it.
 * Each pattern has small automata of its own for the arguments.
 */
#pragma once

#include "match/automaton.h"

/*
 * Word 0 is the index of a list, which ends with 0, of the program automata's first states.
 * There is one, unless globs with several stars would make it too large. It reads a path's
 * components from the last to the first, each as a word, and its labels are patterns.
 */
#define LG_PROGRAM_AUTOMATA 0
/* If there is only one, its first state, which spares every exec two look-ups. */
#define LG_SOLE_AUTOMATON 1

/* How much of an exec's strings is read at once. */
#define LG_BLOCK_BYTES 32ULL

enum lg_pattern_field {
    LG_PATTERN_RULE,           /* the rule's number, plus enum lg_trait */
    LG_PATTERN_ARGUMENTS,      /* an automaton over one argument */
    LG_PATTERN_OPERANDS,       /* an automaton over the operands, one after the other */
    LG_PATTERN_EXCEPT_PROGRAM, /* an automaton over the name that the program was called by */
    LG_PATTERN_SIZE,
};

enum lg_trait {
    LG_RULE_MASK = 0xffff,
    LG_NEEDS_ARGS = 1 << 16,
    LG_NEEDS_WITH = 1 << 17,
    LG_NEEDS_SUBCOMMAND = 1 << 18,
    LG_HAS_UNLESS = 1 << 19,
    LG_SCRIPTS_PASS = 1 << 20,
    LG_CLUSTERS = 1 << 21,
    /* Refuses nothing, but tells which argument names the next program. */
    LG_INTERPRETER = 1 << 22,
    LG_MULTI_CALL = 1 << 23,
    /* Refuses nothing, but gives the enum lg_role above it. */
    LG_GIVES_ROLES = 1 << 24,
    LG_ROLES_SHIFT = 25,
};

/* Flags of the argument automaton. The one for except-program has LG_UNLESS alone. */
#define LG_ARGS LG_FLAG(0)
#define LG_WITH LG_FLAG(1)
#define LG_UNLESS LG_FLAG(2)
#define LG_UNLESS_OPTION LG_FLAG(3) /* counts only where an option can stand */
#define LG_TAKES_VALUE LG_FLAG(4)
#define LG_MODULE LG_FLAG(5)
#define LG_CODE LG_FLAG(6)

/* Flags of the operand automaton. The last two count only if no operand follows. */
#define LG_SUBCOMMAND LG_FLAG(0)
#define LG_EXCEPT LG_FLAG(1)
#define LG_SUBCOMMAND_IF_LAST LG_FLAG(2)
#define LG_EXCEPT_IF_LAST LG_FLAG(3)
