/* Sorts git commands by whether what they do can be undone. */
#pragma once

#include "subjects/git/abi.h"

/* Flags of a git's struct lg_task. With none, the checkout rule judges what it changes. */
enum lg_git_undo {
    LG_GIT_AS_CONFIGURED = 1 << 27, /* a push that is reversible unless the config forces it */
    LG_GIT_REVERSIBLE = 1 << 28,
    LG_GIT_IRREVERSIBLE = 1 << 29, /* or it may be, and nobody has looked */
    LG_GIT_STOPPED = 1 << 30,      /* it is irreversible, and has been refused */
    LG_GIT_UNDO_FLAGS =
        LG_GIT_AS_CONFIGURED | LG_GIT_REVERSIBLE | LG_GIT_IRREVERSIBLE | LG_GIT_STOPPED,
};

/* A second grammar for the state machine of git.h. Its steps hold the flags shifted down. */
#define LG_UNDO_FIRST_STATE 128
#define LG_UNDO_SHIFT 16

/* The flags of LG_SCOPE_GIT_FINDING: what the git that the caller becomes next would lose. */
enum lg_git_finding {
    LG_FOUND_NO_ANSWER,
    LG_FOUND_NO_LOSS,
    LG_FOUND_LOSS,
};
