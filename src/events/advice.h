/* Advice for the cases that a built-in rule's own words would not fit. */
#pragma once

#include "base/json.h"
#include "event.h"
#include "events/redact.h"

/* Rewrites the event's "because" if its case has words of its own. */
void advice_fit(json_object *event, const struct harmless *harmless, const struct lg_event *raw);
