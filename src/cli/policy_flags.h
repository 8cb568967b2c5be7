/* The POLICY options that run, attach and check share. */
#pragma once

#include "cli/option.h"
#include "policy/policy.h"
#include "sys/user.h"

struct policy_flags {
    const char *file;
    const char *profile;
    const char *program; /* no flag: the file name of the command of `run`, or NULL */
    bool audit;
    struct values values; /* as they were typed */
};

/* A few of its own, and one for each setting that has a flag. */
const struct cli_option *policy_options(void);

/*
 * Builds the policy from the profile, the file and the flags, and validates it whole. `job_user` is
 * NULL if nothing is launched; then no file is looked for where a flag names the checkout.
 */
MUST_CHECK int policy_from_flags(const struct policy_flags *flags, const struct user *caller,
                                 const struct user *job_user, struct policy *policy,
                                 struct error *error);

/* Tells stderr the file's path and each rule that is off. */
void policy_announce(const struct policy *policy);
