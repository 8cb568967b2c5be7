/* Follows a container's first command to the program that ends up as PID 1. */
#pragma once

#include "initlint/build.h"

struct startup {
    enum init_kind init;
    bool only_as_pid_1; /* a wrapper script starts the init only if there is none yet */
};

/*
 * `stage` is NULL for an image that we cannot see. A wrapper script is read from the build
 * context, if the stage copies it from there; `started`, unless NULL, gets the words that it execs.
 */
struct startup startup_follow(const struct build_stage *stage, const char *context,
                              const struct strlist *argv, struct strlist *started);
/* Whether the build ran a script that it had copied, which may have installed anything. */
bool startup_ran_copied_script(const struct build_stage *stage);
