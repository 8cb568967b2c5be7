/* The events of changes to files, and the entry that would let one pass. */
#pragma once

#include "events/denial.h"

extern const struct event_kind file_kind;

void files_advise(const struct denial *denial);
bool files_describe(struct text *text, json_object *event);
