/* The POLICY options that run, attach and check share. */
#pragma once

#include "cli/cli.h"
#include "policy/policy.h"

extern const struct cli_option policy_options[];

/* Builds the policy from the profile, the file and the flags, and validates it whole. */
int policy_from_args(const struct cli_args *args, const struct policy_context *context,
                     struct policy *policy, struct error *error);

/* Tells stderr the file's path and each rule that is off. */
void policy_announce(const struct policy *policy);
