/* Commands that a policy names, and the variables that an exec may carry. */
#pragma once

#include "subjects/commands/examples.h"
#include "subjects/commands/judge.h"
#include "subjects/commands/reader.h"
#include "subjects/commands/settings.h"
#include "subjects/subject.h"

extern const struct subject commands_subject;
