/* Who may use the service. The account database says so, and thus no new login is needed. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define MEMBERS_GROUP "liveguard"

bool members_include(uid_t uid);
/* Whether the group lists anyone. */
bool members_exist(void);
