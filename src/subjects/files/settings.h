/* The settings for files. */
#pragma once

#include "policy/setting.h"

#define ANYWHERE "**/"

extern const struct setting paths_setting, write_allow_setting, temp_setting;
/* Facts: the trees that are the job's to write in, and the policy files in force. */
extern const struct setting ground_setting, policy_files_setting;
/* Set by a subject that judges paths itself, and so needs the ground without write-outside. */
extern const struct setting needs_ground_setting;
