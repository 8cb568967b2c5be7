/* The table that lists a checkout's uncommitted work. */
#pragma once

#include "places.h"

/*
 * A survey's table is a hash table of places. Its first word is the number of pages. Each page
 * leaves out two words, and is probed on its own.
 */
#define LG_SURVEY_FIRST_TABLE 16
#define LG_SURVEYS_MAX 112
#define LG_UNCOMMITTED_SLOTS 499

static inline __u32 lg_survey_table(__u32 flags)
{
    return (flags & LG_ANCHORS_OF_SURVEY) >> LG_SURVEY_SHIFT;
}

static inline __u32 lg_uncommitted_page(__u64 place, __u32 page_count)
{
    return (__u32)(place >> 32) % page_count;
}

static inline __u32 lg_uncommitted_word(__u64 place, __u32 probe)
{
    return 2 + 2 * (((__u32)place % LG_UNCOMMITTED_SLOTS + probe) % LG_UNCOMMITTED_SLOTS);
}
