/* The relay's part for a container engine. It forks for each connection. */
#pragma once

#include "subjects/relay/relay.h"

extern const struct relay_part containers_relay;
