/* What `run`, `attach` and `detach` open in the name of whoever called them. */
#pragma once

#include "cli/cli.h"
#include "events/report.h"
#include "spec/spec.h"
#include "sys/user.h"

/* What "~" stands for. */
const char *caller_home(const struct user *caller);

/* Reads the policy and --name as the caller. `job_user` is NULL for `attach`. */
int caller_read_policy(const struct cli_args *args, const struct user *job_user,
                       struct policy *policy, struct spec *spec, struct error *error);

int caller_open_report(const struct cli_args *args, struct report *report, struct error *error);
