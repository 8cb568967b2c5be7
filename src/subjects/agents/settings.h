/* The key `agents`, and what it yields for the one agent that `run` is about to start. */
#pragma once

#include "policy/setting.h"

#define AGENT_PROFILE "agent"

extern const struct setting agents_setting;
extern const struct setting agent_name_setting;
extern const struct setting agent_arguments_setting;
extern const struct setting agent_variables_setting; /* NAME=VALUE */
extern const struct setting agent_files_setting;     /* PATH=TEXT */
extern const struct setting agent_folder_setting;

/* AGENT_PROFILE if that lists a program of this name, or else NULL. */
const char *agents_profile_for(const char *program);
