/* The advice of the checkout rule. */
#pragma once

#include "events/denial.h"

void git_advise(const struct denial *denial);
