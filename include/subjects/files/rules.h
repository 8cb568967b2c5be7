/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_FILES(RULE)                                                                    \
    RULE(PATH, "path", true, RULE_UNUSED,                                                          \
         "this path is read-only to the job. Point the test at a temporary directory, or take "    \
         "the path out of protect.paths. To let it happen: --allow path")                          \
    RULE(WRITE_OUTSIDE, "write-outside", true, RULE_UNUSED,                                        \
         "tests may write in the checkout, temporary directories and caches")                      \
    RULE(LIVE_SOCKET, "live-socket", true, RULE_UNUSED,                                            \
         "a process outside the job listens on this socket. Give the test a path of its own")
