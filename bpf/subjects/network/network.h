/* Connections to servers outside the job. */
#pragma once

#include "subjects/network/detour_requests.h"
#include "subjects/network/live_port.h"
#include "subjects/network/stream.h"
