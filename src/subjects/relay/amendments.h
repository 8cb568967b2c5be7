/* Lets a relay follow `protect` and `unprotect`. */
#pragma once

#include "subjects/relay/part.h"

/* Replaces the relay's spec if its guard has changed. Threads may go on reading the old one. */
void relay_follow_amendments(struct relay *relay);
