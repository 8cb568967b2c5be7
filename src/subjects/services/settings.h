/* The settings for units, for servers that would act for the job, and for keyrings. */
#pragma once

#include "policy/setting.h"

extern const struct setting units_setting, deputy_programs_setting, deputy_sockets_setting;
extern const struct setting keyring_objects_setting, keyring_requests_setting,
    keyring_allow_setting, keyring_savers_setting;
