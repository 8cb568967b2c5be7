/* Work that git cannot bring back: the rules `uncommitted` and `precious`, and the copies. */
#pragma once

#include "subjects/subject.h"
#include "subjects/work/restore.h"
#include "subjects/work/review.h"

extern const struct subject work_subject;
