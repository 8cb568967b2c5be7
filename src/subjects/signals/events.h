/* The events of the rules for signals. */
#pragma once

#include "events/denial.h"

extern const struct event_kind signal_kind, broadcast_kind;

void signals_advise(const struct denial *denial);
bool signals_describe(struct text *text, json_object *event);
