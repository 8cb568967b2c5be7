/* The grammar by which the exec hook learns what a git process is about. */
#pragma once

#include <stddef.h>

#include "subjects/git/abi.h"

/* One of guard 0's marks of kind LG_MARK_GIT_WORD. */
struct git_word {
    __u64 hash;
    __u64 meaning; /* union lg_git_step */
};

/* The caller frees the array. */
struct git_word *git_words_compile(size_t *count);

/* As the exec hook hashes an argument. */
__u64 git_hash(enum lg_git_text kind, const char *text);
