/* The advice of the rules for checkouts, and what `learn` makes of them. */
#pragma once

#include "events/denial.h"
#include "events/lessons.h"

void git_advise(const struct denial *denial);
bool git_learn(struct lessons *lessons, json_object *event, const char *who);
