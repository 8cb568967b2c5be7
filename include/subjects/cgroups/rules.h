/* See subjects/table.h. */
#pragma once

#define LG_RULES_OF_CGROUPS(RULE)                                                                  \
    RULE(CGROUP_CONTROL, "cgroup-control", true, RULE_UNUSED,                                      \
         "the job may change only the cgroups below its own. Make one there for the test. To "     \
         "let it happen: --allow cgroup-control")                                                  \
    RULE(PIDS_MAX, "pids-max", false, RULE_ON,                                                     \
         "the job has reached its limit of processes and threads. Look for a leak, or raise "      \
         "--pids-max.")
