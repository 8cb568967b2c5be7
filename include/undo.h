/* Sorts git commands by whether what they do can be undone. */
#pragma once

#include "git.h"

/* Flags of a git's struct lg_task. With none, the checkout rule judges what it changes. */
enum lg_git_undo {
    LG_GIT_REVERSIBLE = 1 << 28,
    LG_GIT_IRREVERSIBLE = 1 << 29,
    LG_GIT_STOPPED = 1 << 30, /* it is irreversible, and has been refused */
    LG_GIT_UNDO_FLAGS = LG_GIT_REVERSIBLE | LG_GIT_IRREVERSIBLE | LG_GIT_STOPPED,
};

/* A second state machine, beside that of git.h, and with the same keys. */
#define LG_UNDO_FIRST_STATE 128

/* In place of a word's hash: an operand that starts with + or :, as a refspec that does harm. */
#define LG_UNDO_MARKED_OPERAND (LG_GIT_ANY_OPTION + 1)

union lg_undo_step {
    __u64 mark;
    struct {
        __u32 flags; /* enum lg_git_undo: what the command is, as far as it has been read */
        __u8 keeps_flags;
        __u8 next;  /* a state; 0 ends the reading */
        __u8 skips; /* the next word is this one's value */
        __u8 exists;
    };
};
