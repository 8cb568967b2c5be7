/* The guards that another build has attached. By what pins.h promises, we can list and end them. */
#pragma once

#include "base/json.h"
#include "kernel/enforcer.h"

#define OTHER_BUILD_NEWS                                                                           \
    "another build of liveguard-bpf attached it. That one's programs go on enforcing, and this "   \
    "one can only detach it."

/* Adds each one's record, with "name", "build" and "damaged" set. */
MUST_CHECK int other_builds_list(const struct enforcer *enforcer, json_object *records,
                                 struct error *error);
/* The next enforcer_open() removes a build that has no guard left. */
MUST_CHECK int other_builds_end(const char *build, const char *name, __u32 slot,
                                struct error *error);
