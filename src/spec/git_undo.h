/* The grammar by which the exec hook learns whether a git command can be undone. */
#pragma once

#include "spec/git_words.h"

/* Appends to an array from git_words_compile(). */
void git_undo_compile(struct git_word **words, size_t *count);
