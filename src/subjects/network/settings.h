/* The settings for connections. */
#pragma once

#include "policy/setting.h"

extern const struct setting connect_allow_setting, remote_ports_setting, offline_setting;
extern const struct setting shared_ports_setting;
