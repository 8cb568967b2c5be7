/* Signals to processes outside the job. */
#pragma once

#include "subjects/signals/judge.h"
