/* The events of connections and calls to services. */
#pragma once

#include "events/denial.h"

extern const struct event_kind connection_kind, call_kind;

void services_advise(const struct denial *denial);
bool services_describe(struct text *text, json_object *event);
