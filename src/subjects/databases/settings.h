/* The settings for database servers outside the job. */
#pragma once

#include "policy/setting.h"

extern const struct setting databases_allow_setting, read_others_setting, servers_setting,
    sockets_setting;
