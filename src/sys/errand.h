/* Work that is done in a child process, because this one must not do it or wait for it. */
#pragma once

#include "base/text.h"
#include "sys/user.h"

struct errand {
    int (*work)(void *context, struct text *reply, struct error *error);
    void *context;
    /* Whom the child becomes. FUSE and NFS admit only a process that is wholly that user. */
    const struct user *user;
    /* It leaves our session and descriptors, so that nothing that stops us can stop it. */
    bool apart;
    bool outlives_us;
    int patience_ms; /* 0 for no limit */

    pid_t child;
    int answer; /* becomes readable when the work is done */
};

#define AUTO_ERRAND CLEANUP(errand_stop)

/* Returns what the work did, or -ETIMEDOUT. `reply` may be NULL. */
MUST_CHECK int errand_run(struct errand errand, struct text *reply, struct error *error);
/* Runs it apart, and takes a struct of `size` bytes for its reply. */
MUST_CHECK int errand_fetch(struct errand errand, void *result, size_t size, struct error *error);

/* The same in two steps, for a caller that has more to do meanwhile. */
MUST_CHECK int errand_start(struct errand *errand, struct error *error);
MUST_CHECK int errand_finish(struct errand *errand, struct text *reply, struct error *error);
void errand_stop(struct errand *errand);
