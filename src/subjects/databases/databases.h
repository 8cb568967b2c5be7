/* The databases of a PostgreSQL server outside the job. */
#pragma once

#include "subjects/subject.h"

extern const struct subject databases_subject;
