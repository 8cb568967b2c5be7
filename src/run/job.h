/* What `run` is to start. */
#pragma once

#include "events/report.h"
#include "spec/spec.h"
#include "sys/user.h"

struct job {
    char **argv;
    const struct user *user;
    struct spec *spec;
    struct report *report;
};
