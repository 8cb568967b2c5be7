/* The kernel's types to which the hooks cast an address. The loader looks up their ids. */
#pragma once

#include "integers.h"

#define LG_CAST_TYPES(TYPE)                                                                        \
    TYPE(dentry)                                                                                   \
    TYPE(file) TYPE(linux_binprm) TYPE(socket) TYPE(task_struct) TYPE(__kernel_timespec)

#define LG_CAST_ID(name) __u32 name##_id;

/* All 0 on a kernel that cannot cast. */
struct lg_casts {
    LG_CAST_TYPES(LG_CAST_ID)
};
