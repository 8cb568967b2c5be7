/* The policy files that are part of the binary. */
#pragma once

#include <stddef.h>

struct profile {
    const char *name; /* NULL ends the table */
    const char *text;
};

extern const struct profile profiles[];

/* The name that stands for the profile which applies when none is named. */
#define PROFILE_DEFAULT "default"

const struct profile *profile_find(const char *name);
