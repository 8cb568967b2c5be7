/* The rules' own advice is for whoever mends a test. This is for an agent, and its user. */
#pragma once

#include "events/denial.h"

/* Rewords what the other subjects have said, under the agent's profile. */
void agents_advise(const struct denial *denial);
