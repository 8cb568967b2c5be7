/* Finds what a misspelt word was meant to be. */
#pragma once

#include <stddef.h>

struct suggestion {
    const char *typed;
    const char *best; /* NULL while nothing came close */
    size_t distance;
    char hint[128];
};

void suggestion_consider(struct suggestion *suggestion, const char *candidate);
/* ` (did you mean "BEST"?)`, or the empty string. */
const char *suggestion_hint(struct suggestion *suggestion);
