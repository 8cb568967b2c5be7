/* The settings for containers. */
#pragma once

#include "policy/setting.h"

extern const struct setting containers_allow_setting;
/* Facts: the socket of the engine, and the directory of the relay to it. Either may be unset. */
extern const struct setting engine_setting, relay_setting;
