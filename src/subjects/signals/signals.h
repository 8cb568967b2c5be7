/* Signals to processes outside the job, and the processes that it leaves behind. */
#pragma once

#include "subjects/subject.h"

extern const struct subject signals_subject;
