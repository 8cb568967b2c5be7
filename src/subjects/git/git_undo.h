/* The grammar by which the exec hook learns whether a git command can be undone. */
#pragma once

#include "subjects/git/git_config.h"
#include "subjects/git/git_words.h"

/* Appends to an array from git_words_compile(). */
void git_undo_compile(struct git_word **words, size_t *count);
/* What the exec hook makes of the arguments after "git": flags of enum lg_git_undo. */
__u32 git_undo_read(char *const *arguments);

/* The remote at which this setting forces a plain push, or NULL. The caller frees it. */
char *git_setting_forces_push(const struct git_setting *setting);
