/* An entry in the map of a guard's names, anchors and facts. */
#pragma once

#include <stddef.h>

#include "layout.h"

struct mark {
    struct lg_mark_key key;
    __u64 value;
};

struct marks {
    struct mark *items;
    size_t count;
};
