/* `protect` and `unprotect`: a change to a running guard, which is made whole or not at all. */
#pragma once

#include "base/strlist.h"
#include "policy/setting.h"
#include "sys/user.h"

struct amendment {
    const char *guard;
    bool protects;
    const struct user *caller;
    pid_t *pids;
    size_t pid_count;
    struct values values; /* of the settings that have `amend` */
};

#define AUTO_AMENDMENT CLEANUP(amendment_free)

void amendment_free(struct amendment *amendment);
MUST_CHECK int amendment_apply(const struct amendment *amendment, struct error *error);
