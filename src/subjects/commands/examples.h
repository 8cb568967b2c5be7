/* Runs the examples that rules carry. */
#pragma once

#include "subjects/commands/compile.h"

/*
 * Adds "FILE:LINE: cause" for each example that does not hold, and returns how many it ran. An
 * example is judged by its words alone, so the result is the same on every machine.
 */
size_t examples_run(const struct policy *policy, const struct policy_tables *tables,
                    struct strlist *failures);
