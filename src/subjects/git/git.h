/* Checkouts: git's data, uncommitted work, and what git may do to them. */
#pragma once

#include "subjects/git/front/front.h"
#include "subjects/git/settings.h"
#include "subjects/subject.h"

extern const struct subject git_subject;
