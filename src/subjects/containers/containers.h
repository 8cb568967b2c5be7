/* Containers, volumes, networks and images, through a relay to their engine. */
#pragma once

#include "subjects/containers/settings.h"
#include "subjects/subject.h"

extern const struct subject containers_subject;
