/* What the kernel and the loader share about files, besides places.h. */
#pragma once

#include "subjects/table.h"

enum lg_files_mark_kind {
    LG_MARK_GROUND_NAME = LG_MARKS_OF_FILES, /* a name that write.allow admits anywhere */
};
