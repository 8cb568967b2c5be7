/* The settings for commands and their variables. */
#pragma once

#include "policy/setting.h"

extern const struct setting commands_setting, interpreters_setting;
extern const struct setting strip_env_setting, session_env_setting, bindings_setting;
