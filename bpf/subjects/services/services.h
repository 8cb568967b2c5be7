/* Calls to systemd and to keyrings, and servers that would act for the job. */
#pragma once

#include "subjects/services/agent.h"
#include "subjects/services/bus.h"
#include "subjects/services/deputy.h"
