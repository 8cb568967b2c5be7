/* The unprivileged side of `run`: the job's parent and subreaper. */
#pragma once

#include "events/report.h"
#include "spec/spec.h"
#include "sys/user.h"

struct job {
    char **argv;
    const struct user *user;
    const struct policy *policy;
    struct spec *spec;
    struct report *report;
};

struct job_outcome {
    int status; /* as a shell would give it */
    bool counters_known;
    struct summary summary;
};

/* Fails only if the command never started. */
int supervisor_run(const struct job *job, struct job_outcome *outcome, struct error *error);
