/* Reads a policy file, or a profile, with all that it extends. */
#pragma once

#include "policy/policy.h"

#define POLICY_VERSION 1
#define POLICY_EXTENDS_MAX 16

struct policy_source {
    const char *file;    /* NULL for a profile alone */
    const char *content; /* unless NULL, stands in for the file, and can extend only a profile */
    size_t length;
    const char *profile; /* replaces the one that the files extend, unless NULL */
    struct policy_owner owner;
    const char *fallback; /* the profile if nothing names one; NULL for the default */
    const char *program;  /* see struct policy */
};

/* Starts `policy`, which the caller frees even after a failure. */
MUST_CHECK int policy_load(const struct policy_source *source, struct policy *policy,
                           struct error *error);

/* A rule of `strict` that is switched on alone still needs that profile's exceptions. */
MUST_CHECK int policy_borrow_exceptions(const struct policy_owner *owner, struct policy *policy,
                                        struct error *error);
