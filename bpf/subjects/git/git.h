/* Checkouts: git's data, and what git may do. */
#pragma once

#include "subjects/git/irreversible.h"
#include "subjects/git/judge.h"
