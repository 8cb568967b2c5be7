/* `protect` and `unprotect`: a change to a running guard, which is made whole or not at all. */
#pragma once

#include "base/strlist.h"
#include "spec/spec.h"
#include "sys/user.h"

struct amendment {
    const char *guard;
    bool protects;
    const struct user *caller;
    pid_t *pids;
    size_t pid_count;
    struct values values; /* of the settings that have `amend` */
    /* In the service: who asks. Only their own guard is found, and not from inside it. */
    uid_t member;
    pid_t asker;
};

/* The two steps that need root. Storing fails with -ESTALE unless `record` still stands. */
struct amender {
    int (*fetch)(const struct amendment *amendment, struct text *record, struct error *error);
    int (*store)(const struct amendment *amendment, const struct text *record,
                 const struct spec *spec, struct error *error);
};

extern const struct amender root_amender;

#define AUTO_AMENDMENT CLEANUP(amendment_free)

void amendment_free(struct amendment *amendment);
MUST_CHECK int amendment_apply(const struct amendment *amendment, const struct amender *amender,
                               struct error *error);
