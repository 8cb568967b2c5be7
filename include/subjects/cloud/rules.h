/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_CLOUD(RULE)                                                                    \
    RULE(CLOUD, "cloud", true, RULE_UNUSED,                                                        \
         "this would destroy or publish something for real. Plan it or do a dry run, or put a "    \
         "stand-in first on PATH")
