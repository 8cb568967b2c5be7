/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_WORK(RULE)                                                                     \
    RULE(UNCOMMITTED, "uncommitted", true, RULE_UNUSED,                                            \
         "this file holds work that git does not have. Commit or ignore it, let the test work on " \
         "a copy")                                                                                 \
    RULE(PRECIOUS, "precious", true, RULE_UNUSED,                                                  \
         "this file holds settings, keys or data that git does not have, so it is read-only. "     \
         "Work on a copy, or on a file with `test` in its name")
