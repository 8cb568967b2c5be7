/* Checkouts: git's data, uncommitted work, and what git may do to them. */
#pragma once

#include "subjects/git/irreversible.h"
#include "subjects/git/judge.h"
