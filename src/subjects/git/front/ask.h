/* Questions to the real git, in the repository and with the config that a command line names. */
#pragma once

#include "base/strlist.h"
#include "base/text.h"

struct git_call {
    char *program;
    struct strlist options; /* those before the command */
    struct strlist command; /* its name, and what follows */
};

#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

void git_call_free(struct git_call *call);
/* Makes the first of `words` that is no option of git's own the command, ahead of `call`'s. */
void git_call_prepend(struct git_call *call, char *const *words);

/* Runs `words`, then `more` if there are any. Returns git's status, or a negative errno. */
MUST_CHECK int git_ask(const struct git_call *call, const char *const *words,
                       const struct strlist *more, struct text *answer);
/* Adds the entries of an answer in the form of -z. Any status but 0 is a failure. */
MUST_CHECK int git_ask_list(const struct git_call *call, const char *const *words,
                            const struct strlist *more, struct strlist *entries);
/* The answer without its last line break, or NULL if git fails. The caller frees it. */
char *git_ask_line(const struct git_call *call, const char *const *words);
