/* Processes that a job has pulled into one of its cgroups: see bpf/core/stranger.h. */
#pragma once

#include "kernel/enforcer.h"

/* Moves each to the cgroup that it came from, but for those that our own guards forbid us. */
MUST_CHECK int strangers_put_back(const struct enforcer *enforcer, struct error *error);
