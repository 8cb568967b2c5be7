/* Work that git cannot bring back: the rules `uncommitted` and `precious`, and the copies. */
#pragma once

#include "subjects/subject.h"
#include "subjects/work/restore.h"
#include "subjects/work/review.h"

/* Where another subject keeps notes on the job's checkout, in the store. NULL if there is none. */
char *work_directory_for(const struct spec *spec, const char *subject, bool makes);

extern const struct subject work_subject;
