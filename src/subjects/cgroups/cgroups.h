/* Cgroups that are not the job's, and its limits on processes and memory. */
#pragma once

#include "policy/setting.h"
#include "subjects/subject.h"

extern const struct subject cgroups_subject;
extern const struct setting memory_max_setting;
