/* What the kernel and the loader share about the cloud rule. */
#pragma once

#include "subjects/table.h"

enum lg_cloud_mark_kind {
    LG_MARK_INSTALLED_NAME = LG_MARKS_OF_CLOUD, /* of a directory that holds real programs */
};
