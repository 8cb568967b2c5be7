/* `protect` and `unprotect`: a change to a running guard, checked whole before it is made. */
#pragma once

#include "base/error.h"
#include "base/strlist.h"

struct amendment {
    bool protects;
    const char *home; /* what "~" stands for */
    pid_t *pids;
    size_t pid_count;
    struct strlist units;
    struct strlist checkouts;
    struct strlist paths;
};

#define AUTO_AMENDMENT CLEANUP(amendment_free)

void amendment_free(struct amendment *amendment);
/* `kind` is "pid", "unit", "checkout" or "path". Fails only if the value is malformed. */
int amendment_add(struct amendment *amendment, const char *kind, const char *value,
                  struct error *error);
int amendment_apply(const struct amendment *amendment, const char *name, struct error *error);
