/* Attaches pinned programs to their hooks, and pins the links. */
#pragma once

#include "base/error.h"
#include "kernel/hooks.h"

/* Under this name, a program's pin tells where and in which order it is attached. */
char *attach_pin_name(const struct hook *hook, const char *program, unsigned copy);

struct attach_order {
    const char *build;
    __u32 rules;
    bool has_copies;
    bool is_first; /* nothing is attached yet, so the programs that prepare the maps are run */
};

/* Leaves out what is attached already. */
MUST_CHECK int attach_programs(const struct attach_order *order, struct error *error);
