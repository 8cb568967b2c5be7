/* The words of git's command line that the exec hook must know. */
#pragma once

#include <linux/types.h>

#include "git.h"

struct git_word_list {
    __u64 meaning;     /* enum lg_git_word */
    const char *words; /* between spaces; NULL ends the table */
};

extern const struct git_word_list git_word_lists[];
