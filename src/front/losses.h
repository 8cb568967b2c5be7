/* What a git command would destroy, here and now. */
#pragma once

#include "front/ask.h"

/* Adds the paths of uncommitted work. Fails for a command, or a form of one, that it cannot read.
 */
MUST_CHECK int losses_in_checkout(const struct git_call *call, struct strlist *lost);
/* For a push with no option that forces it: adds the refs that its config would rewind or delete.
 */
MUST_CHECK int losses_at_remote(const struct git_call *call, struct strlist *lost);
