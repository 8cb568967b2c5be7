/* Shows what `restore` has, and changes nothing. */
#pragma once

#include "subjects/work/attic.h"

MUST_CHECK int review_list(const struct wish *wish, struct error *error);
/* From each version that would be put back, to what is there now. */
MUST_CHECK int review_diff(const struct wish *wish, struct error *error);

/* For a wish that has chosen nothing. It fails if that named paths that have no copy. */
MUST_CHECK int review_explain_nothing(const struct attic *attic, const struct wish *wish,
                                      struct error *error);
void review_mention_dropped(const struct attic *attic, const struct run *run);
