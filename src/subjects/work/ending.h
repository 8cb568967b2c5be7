/* What a keeper has to tell of its run, and what it leaves in the store. */
#pragma once

#include "subjects/work/tracking.h"

void ending_name_run(struct tracker *tracker);
/* Notes the branches, tags and stashes that are new, so that none can be dropped unseen. */
void ending_note_refs(struct tracker *tracker);
/* Adds a line for each file of someone else's that is no longer as they left it. */
void ending_list_changes(struct tracker *tracker, struct text *reply);
/* Cuts the journal down to what has changed. */
void ending_close_run(struct tracker *tracker);
/* For a keeper that takes the place of one that was killed. */
void ending_resume_run(struct tracker *tracker);
