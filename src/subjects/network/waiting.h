/* Ends the wait of a client that takes no notice of a refused send, as libpq does. */
#pragma once

#include "events/denial.h"

void waiting_end(const struct denial *denial);
