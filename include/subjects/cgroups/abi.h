/* What the kernel and the loader share about cgroups. */
#pragma once

#include "subjects/table.h"

enum lg_cgroups_mark_kind {
    LG_MARK_CGROUP_FILE = LG_MARKS_OF_CGROUPS, /* guard 0; name -> enum lg_cgroup_file */
};

enum lg_cgroup_file {
    LG_CGROUP_FILE_OTHER,
    LG_CGROUP_FILE_HARMLESS,
    LG_CGROUP_FILE_MEMBERS,
    LG_CGROUP_FILE_SUBTREE,
    LG_CGROUP_FILE_STOPS,
};
