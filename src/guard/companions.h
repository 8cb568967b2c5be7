/* The processes that subjects start to serve a job from outside, such as a relay. */
#pragma once

#include "spec/spec.h"
#include "sys/user.h"

/* Closing a gate prompts its process to look whether the guard still stands. */
struct companions {
    int gates[SUBJECTS_MAX];
    size_t count;
};

/* Before the guard is made. Adds NAME=VALUE for the variables that lead the job to them. */
MUST_CHECK int companions_start(struct companions *companions, struct spec *spec,
                                const struct user *user, struct strlist *variables,
                                struct error *error);
/* Lets them serve the guard of this id. */
void companions_release(const struct companions *companions, __u32 guard);
void companions_free(struct companions *companions);
