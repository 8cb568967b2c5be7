/* The host's services: systemd and its units, servers that would act for the job, keyrings. */
#pragma once

#include "subjects/services/settings.h"
#include "subjects/services/units.h"
#include "subjects/subject.h"

extern const struct subject services_subject;
