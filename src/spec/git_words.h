/* The words of git's command line that the exec hook must know. */
#pragma once

#include <linux/types.h>
#include <stddef.h>

#include "git.h"

struct git_word_list {
    __u64 meaning;     /* enum lg_git_word */
    const char *words; /* between spaces; NULL ends the table */
};

extern const struct git_word_list git_word_lists[];

/* One of guard 0's marks of kind LG_MARK_GIT_WORD. */
struct git_word {
    __u64 hash;
    __u64 meaning;
};

/* The caller frees the array. */
struct git_word *git_words_compile(size_t *count);
