/* Takes in all of a tree: before the job starts, and whenever the watch has missed something. */
#pragma once

#include "subjects/work/survey.h"
#include "subjects/work/tracking.h"

/* Keeps all that it finds. Adds the paths of uncommitted work to `uncommitted`. */
MUST_CHECK int intake_first(struct tracker *tracker, struct strlist *uncommitted,
                            struct error *error);
/* Makes each name stale that is known or found. */
void intake_again(struct tracker *tracker);
