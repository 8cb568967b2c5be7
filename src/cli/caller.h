/* What the verbs read and open in the name of whoever called them. */
#pragma once

#include "cli/cli.h"
#include "events/report.h"
#include "spec/spec.h"

struct request {
    const struct policy_flags *policy;
    const char *name;
    const struct user *caller;
    const struct user *job_user; /* NULL but for `run` */
};

/* Reads and announces the policy. The spec's anchors are yet to be resolved. */
MUST_CHECK int caller_read_spec(const struct request *request, struct spec *spec,
                                struct error *error);

/* `path` may be NULL. */
MUST_CHECK int caller_open_report(const char *path, struct report *report, struct error *error);
