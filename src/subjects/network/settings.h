/* The settings for connections. */
#pragma once

#include "policy/setting.h"

extern const struct setting connect_allow_setting, remote_ports_setting, offline_setting;
extern const struct setting shared_ports_setting;
extern const struct setting fetchers_setting, tests_setting, fetch_ports_setting, proxies_setting;
extern const struct setting web_ports_setting, silent_setting, browse_setting;
/* Those that the names in connect.allow had when they were looked up, as entries. */
extern const struct setting addresses_setting;
