/* The first process of a relay. It reads nothing from the job, so that only a signal can end it. */
#pragma once

#include "spec/spec.h"
#include "subjects/subject.h"
#include "sys/user.h"

#define STANDBY_NAME "liveguard-relay"

struct standby_plan {
    const struct relay_part *parts[SUBJECTS_MAX];
    size_t count;
};

struct standby_report {
    int results[SUBJECTS_MAX]; /* of opening each part */
    size_t mark_count;
    struct spec_mark marks[64];
};

/* For a fresh child. It reports at the gate, waits there for the guard's id, and ends with that. */
_Noreturn void standby_main(struct spec *spec, const struct user *user,
                            const struct standby_plan *plan, int gate);
