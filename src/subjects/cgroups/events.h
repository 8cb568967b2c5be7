/* The events of cgroup-control and pids-max. */
#pragma once

#include "events/denial.h"

extern const struct event_kind cgroup_file_kind, pids_kind;

void cgroups_advise(const struct denial *denial);
bool cgroups_describe(struct text *text, json_object *event);
