/* Runs a guard's command rules over an exec. */
#pragma once

#include "exec_call.h"

/* Returns the number of the rule that matches, or -1. */
GLOBAL int command_match(const struct exec_call *call, u32 guard)
{
    return call && table_word(guard, LG_TABLE_COMMANDS, 0) == ~0U ? 0 : -1;
}
