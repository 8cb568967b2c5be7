/* Checkouts: git's data, and what git may do. */
#pragma once

#include "subjects/git/git_files.h"
#include "subjects/git/git_run.h"
#include "subjects/git/settings.h"
#include "subjects/subject.h"

extern const struct subject git_subject;
