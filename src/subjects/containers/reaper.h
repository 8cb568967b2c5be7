/* Testcontainers' reaper, a container that removes a suite's objects when the suite has gone. */
#pragma once

#include "subjects/containers/call.h"

bool is_reaper(json_object *container);

/*
 * Testcontainers for Node joins any reaper that it finds in a list of containers, and another's
 * would reap for the wrong job. So that client alone is shown none but the job's own.
 */
void reaper_hide_others(struct call *call);
