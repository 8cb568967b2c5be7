/* The side of `run` that the caller started: the job's parent and subreaper. */
#pragma once

#include "run/job.h"

struct job_outcome {
    int status;     /* as a shell would give it */
    int signal;     /* that ended the command, or 0 */
    bool unguarded; /* the guard went before the job did, or nobody could tell */
    struct summary summary;
};

/* Fails only if the command never started. */
MUST_CHECK int supervisor_run(const struct job *job, struct job_outcome *outcome,
                              struct error *error);
