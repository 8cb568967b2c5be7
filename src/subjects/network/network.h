/* Connections to servers outside the job, on this machine and on others. */
#pragma once

#include "subjects/network/abi.h"
#include "subjects/network/detour.h"
#include "subjects/network/door.h"
#include "subjects/network/events.h"
#include "subjects/network/settings.h"
#include "subjects/network/tls_hello.h"
#include "subjects/subject.h"

extern const struct subject network_subject;
