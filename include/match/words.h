/* A compiled table as a process holds it. An empty one matches nothing. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct policy_table {
    uint32_t *words;
    size_t count;
};
