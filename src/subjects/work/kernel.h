/* A keeper's requests to its guard, which need no root. */
#pragma once

#include <stdint.h>

#include "subjects/work/abi.h"

/* Returns a set of enum lg_keeper_answer, which is empty if the guard is not there. */
unsigned kernel_ask(uint32_t guard, enum lg_keeper_op op, uint64_t place, uint32_t value);
/* LG_KEEPER_TAKE for a regular file, or for any other name if `file` is NULL. */
unsigned kernel_take_touch(uint32_t guard, uint64_t place, const char *file);
