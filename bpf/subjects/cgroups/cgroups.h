/* Cgroups that are not the job's, and its limit on processes. */
#pragma once

#include "subjects/cgroups/cgroup_control.h"
#include "subjects/cgroups/pids_max.h"
