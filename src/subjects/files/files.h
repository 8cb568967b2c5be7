/* Files: protected paths, live sockets, and where the job may write. */
#pragma once

#include "subjects/files/entries.h"
#include "subjects/files/footing.h"
#include "subjects/files/ground.h"
#include "subjects/files/settings.h"
#include "subjects/subject.h"

extern const struct subject files_subject;
