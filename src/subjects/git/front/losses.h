/* What a git command would destroy, here and now. */
#pragma once

#include "subjects/git/front/ask.h"

/* Adds the paths of uncommitted work. Fails for a command line that it cannot read. */
MUST_CHECK int losses_in_checkout(const struct git_call *call, struct strlist *lost);
/* For a push that no option forces: adds the refs that its config would rewind or delete. */
MUST_CHECK int losses_at_remote(const struct git_call *call, struct strlist *lost);
