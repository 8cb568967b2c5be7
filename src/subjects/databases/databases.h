/* The databases of PostgreSQL, MySQL and Redis servers outside the job. */
#pragma once

#include "subjects/subject.h"

extern const struct subject databases_subject;
