/* One call of an agent's hook. */
#pragma once

#include "base/error.h"
#include "base/text.h"

/*
 * Answers on stdout with what is new since the last call: in the agent's JSON, or as plain text for
 * an empty input. It prints nothing if there is no news, or no guard of an agent's.
 */
MUST_CHECK int agents_answer(const struct text *input, struct error *error);
