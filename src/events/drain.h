/* Moves events from the ring to the logs, exactly once even if we are killed. Needs the lock. */
#pragma once

#include "base/json.h"
#include "kernel/enforcer.h"

MUST_CHECK int drain_events(const struct enforcer *enforcer, struct error *error);

/* Logs an event that does not come from the kernel. Call it after a drain. */
void drain_add_event(struct guard guard, json_object *event);
