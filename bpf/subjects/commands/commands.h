/* Commands that a policy names, and the variables that an exec may carry. */
#pragma once

#include "subjects/commands/judge.h"
